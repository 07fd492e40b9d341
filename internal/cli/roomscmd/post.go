package roomscmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/history"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/mail"
	"github.com/roomscope/roomscope/reports"
)

// post is a mail that was asked for. It has no server when it is only written to a file.
type post struct {
	*options
	server *mail.Server
	from   *netmail.Address
	to     []*netmail.Address
}

// preparePost returns nil if no mail was asked for.
func (o *options) preparePost() (p *post, err error) {
	if len(o.mailTo) == 0 && o.eml == "" {
		return nil, nil
	}
	p = &post{options: o}
	if p.to, err = parseRecipients(o.mailTo); err != nil {
		return nil, err
	}
	if o.mailFrom != "" {
		if p.from, err = netmail.ParseAddress(o.mailFrom); err != nil {
			return nil, fmt.Errorf("--mail-from %s is not a mail address", quantity.Quote(o.mailFrom))
		}
	}
	if o.eml == "" {
		if p.server, err = mail.ParseURL(os.Getenv("SMTP_URL")); err != nil {
			return nil, err
		}
		p.from = cmp.Or(p.from, p.server.Sender())
	}
	if len(p.to) > 0 {
		p.from = cmp.Or(p.from, &netmail.Address{Name: "Roomscope", Address: p.to[0].Address})
	}
	p.from = cmp.Or(p.from, &netmail.Address{Name: "Roomscope", Address: "roomscope@localhost"})
	return p, nil
}

func parseRecipients(lists []string) (recipients []*netmail.Address, err error) {
	for _, list := range lists {
		addresses, err := netmail.ParseAddressList(list)
		if err != nil || len(addresses) == 0 {
			return nil, fmt.Errorf("--mail-to %s is not a mail address", quantity.Quote(list))
		}
		for _, address := range addresses {
			same := func(other *netmail.Address) bool { return strings.EqualFold(other.Address, address.Address) }
			if !slices.ContainsFunc(recipients, same) {
				recipients = append(recipients, address)
			}
		}
	}
	return recipients, nil
}

func (p *post) deliver(ctx context.Context, report *analytics.Report) error {
	message, err := p.compose(report)
	if err != nil {
		return err
	}
	if p.server == nil {
		return p.save(p.eml, message.WriteEML)
	}
	sends, err := history.Open(p.query.HistoryPath)
	if err != nil {
		return err
	}
	defer sends.Close()
	// Two jobs at once would both find the report unsent.
	lock := flock.New(p.query.HistoryPath + ".mail-lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("lock on the record of sends: %w", err)
	}
	defer lock.Close()

	// Each recipient gets a message of their own, so that one bad address holds up nobody else.
	var failures []error
	for _, recipient := range p.to {
		message.To = []*netmail.Address{recipient}
		failures = append(failures, p.sendOnce(ctx, sends, p.sendKey(report), message))
	}
	return errors.Join(failures...)
}

func (p *post) sendOnce(ctx context.Context, sends *history.File, period string, message mail.Message) error {
	recipient := message.To[0].Address
	sent, err := sends.WasSent(period, recipient)
	if err != nil {
		return err
	}
	if sent && !p.resend {
		p.say("This report was already sent to " + recipient + "; --resend sends it again.")
		return nil
	}
	if err := p.server.Send(ctx, message); err != nil {
		return fmt.Errorf("the mail to %s was not sent, and can be tried again: %w",
			recipient, err)
	}
	p.say("Sent to " + recipient + ": " + message.Subject)
	if err := sends.RecordSent(period, recipient); err != nil {
		return fmt.Errorf("the mail to %s was sent but not recorded, so another try would send it again: %w",
			recipient, err)
	}
	return nil
}

func (p *post) compose(report *analytics.Report) (mail.Message, error) {
	parts, err := reports.Rooms(report, p.top).Mail()
	if err != nil {
		return mail.Message{}, err
	}
	var rooms bytes.Buffer
	if err := reports.WriteRoomsCSV(&rooms, report); err != nil {
		return mail.Message{}, err
	}
	attachment, err := mail.AttachCSV("rooms-"+report.Since.Format(time.DateOnly)+".csv", rooms.Bytes())
	return mail.Message{
		From: p.from, To: p.to, Subject: parts.Subject,
		Text: parts.Text, HTML: parts.HTML, Images: parts.Images, Attachment: attachment,
	}, err
}
