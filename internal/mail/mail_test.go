package mail

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"mime"
	"net/mail"
	"strings"
	"testing"

	gomail "github.com/wneessen/go-mail"
)

func TestAMistypedURLIsNotQuoted(t *testing.T) {
	for _, text := range []string{
		"smtp://me:hunter2", "smtp://me:hunter2%@host", "smtp://me:12/hunter2@host", "smtp://me:12#hunter2@host", "smtp://me:12?hunter2@host",
		"http://me:hunter2@host:25", "me:hunter2@host", "smtp://me:hunter2@host:99999",
	} {
		if _, err := ParseURL(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestOnlyLoopbackWithoutAPasswordMayGoUnencrypted(t *testing.T) {
	for text, want := range map[string]gomail.TLSPolicy{
		"smtp://localhost": gomail.TLSOpportunistic, "smtp://[::1]:25": gomail.TLSOpportunistic,
		"smtp://me:secret@localhost": gomail.TLSMandatory, "smtp://mail.example": gomail.TLSMandatory,
	} {
		server, err := ParseURL(text)
		if err != nil {
			t.Fatal(err)
		}
		client, err := gomail.NewClient(server.host, server.options()...)
		if err != nil {
			t.Fatal(err)
		}
		if client.TLSPolicy() != want.String() {
			t.Errorf("%s: %s, want %s", text, client.TLSPolicy(), want)
		}
	}
}

func TestTheGreetingIsAFullNameOrAnAddress(t *testing.T) {
	const address = "[127.0.0.1]"
	for hostname, want := range map[string]string{
		"ci-7.example.com": "ci-7.example.com", "runner": address, "": address, "my_pc.lan": address, "10.0.0.1": address,
	} {
		if got := greeting(hostname); got != want {
			t.Errorf("%q greets as %q, want %q", hostname, got, want)
		}
	}
}

func TestALargeCSVIsZipped(t *testing.T) {
	data := bytes.Repeat([]byte("room,1\n"), largeAttachment/4)
	attachment, err := AttachCSV("rooms.csv", data)
	if err != nil || attachment.name != "rooms.csv.zip" || len(attachment.data) > len(data)/10 {
		t.Fatalf("%s of %d bytes: %v", attachment.name, len(attachment.data), err)
	}
	archive, err := zip.NewReader(bytes.NewReader(attachment.data), int64(len(attachment.data)))
	if err != nil {
		t.Fatal(err)
	}
	if unzipped, err := fs.ReadFile(archive, "rooms.csv"); err != nil || !bytes.Equal(unzipped, data) {
		t.Errorf("the file came back changed: %v", err)
	}
}

func TestASubjectCannotAddAHeader(t *testing.T) {
	const subject = "room\r\nBcc: x@example.com"
	var eml bytes.Buffer
	if err := (Message{From: &mail.Address{Address: "a@example.com"}, Subject: subject}).WriteEML(&eml); err != nil {
		t.Fatal(err)
	}
	message, err := mail.ReadMessage(&eml)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")); got != subject || message.Header.Get("Bcc") != "" {
		t.Errorf("headers are %q", message.Header)
	}
}
