// Package mail builds a message and sends it through an SMTP server, never with a password in the clear.
package mail

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/mail"
	"slices"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// largeAttachment is the size past which an attachment is zipped.
const largeAttachment = 1 << 20

// Message is a mail with a text part, an HTML part and an attachment.
type Message struct {
	From                *mail.Address
	To                  []*mail.Address
	Subject, Text, HTML string
	// Images are PNGs, by the Content-ID that HTML refers to.
	Images     map[string][]byte
	Attachment Attachment
}

// Attachment is a file that goes with a message.
type Attachment struct {
	name, mediaType string
	data            []byte
}

// AttachCSV returns a CSV file as an attachment, zipped if it is large.
func AttachCSV(name string, data []byte) (Attachment, error) {
	if len(data) <= largeAttachment {
		return Attachment{name, "text/csv; charset=utf-8", data}, nil
	}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	if err != nil {
		return Attachment{}, err
	}
	if _, err := file.Write(data); err != nil {
		return Attachment{}, err
	}
	err = archive.Close()
	return Attachment{name + ".zip", "application/zip", zipped.Bytes()}, err
}

// WriteEML writes the message as it would be sent.
func (m Message) WriteEML(w io.Writer) error {
	message, err := m.compose()
	if err != nil {
		return err
	}
	_, err = message.WriteTo(w)
	return err
}

func (m Message) compose() (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(m.From)
	if len(m.To) > 0 {
		message.ToMailAddress(m.To...)
	}
	message.Subject(m.Subject)
	// Keeps out-of-office replies away.
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Text)
	message.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	for _, id := range slices.Sorted(maps.Keys(m.Images)) {
		if err := message.EmbedReader(id, bytes.NewReader(m.Images[id]), gomail.WithFileContentType("image/png"), gomail.WithFileContentID("<"+id+">")); err != nil {
			return nil, fmt.Errorf("image %s: %w", id, err)
		}
	}
	file := m.Attachment
	if err := message.AttachReader(file.name, bytes.NewReader(file.data), gomail.WithFileContentType(gomail.ContentType(file.mediaType))); err != nil {
		return nil, fmt.Errorf("attachment %s: %w", file.name, err)
	}
	return message, nil
}
