package deploy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
)

const (
	// uploadGrace lets an interrupted upload end, so that it cannot land after its delete.
	uploadGrace   = 3 * time.Second
	deleteTimeout = time.Minute
)

const benchRights = "for a bench, the token needs " + cloudflare.RightToDeploy

// Settings are what sets one bench apart from another.
type Settings struct {
	Name, Key, Fault string
	// Deadline is when it stops ticking and refuses players, whatever has become of this program.
	Deadline time.Time
}

// Bench is one deployment. Delete may be called while another method runs.
type Bench struct {
	Settings
	account *Account

	mutex    sync.Mutex
	revision int
	// mayExist is set by an upload that was not plainly rejected, exists by one
	// that succeeded, and known once the API has shown that it knows the Worker.
	mayExist, exists, known bool
	deleted                 bool
	deleteErr               error
}

// Bench makes no request. The caller must Delete it, even if Up fails.
func (a *Account) Bench(settings Settings) *Bench { return &Bench{Settings: settings, account: a} }

// Up uploads the bench and opens it to players. It never replaces a Worker.
func (b *Bench) Up(ctx context.Context) error {
	if err := CheckName(b.Name); err != nil {
		return err
	}
	if taken, err := b.account.find(ctx, b.Name); err != nil {
		return err
	} else if taken != nil {
		return fmt.Errorf("there is a Worker named %s already; choose another name, or delete it with: roomscope bench down %s", b.Name, b.Name)
	}
	b.account.say("Deploying " + b.Name)
	if err := b.Upload(ctx); err != nil {
		return err
	}
	if err := b.untilKnown(ctx, b.openToPlayers); err != nil {
		return fmt.Errorf("opening the bench to players: %w", err)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.known = true
	return nil
}

// Upload sends the bench as a new revision, which restarts every room at once.
func (b *Bench) Upload(ctx context.Context) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.deleted || ctx.Err() != nil {
		return context.Canceled
	}
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(uploadGrace, cancel) })()
	b.revision++
	err := b.put(graced)
	if hasCode(err, codeMigrated) && b.mayExist {
		// An earlier try landed, though its answer was lost.
		b.exists = true
		err = b.put(graced)
	}
	if err != nil {
		return fmt.Errorf("uploading the bench: %w", cloudflare.WithCure(err, benchRights))
	}
	b.exists = true
	return nil
}

// isRejection reports whether a request certainly had no effect.
func isRejection(err error) bool {
	refused, ok := errors.AsType[*cloudflare.Refusal](err)
	return ok && refused.Status < http.StatusInternalServerError
}

// untilKnown repeats a call while the API does not know the Worker, as happens just after an upload.
func (b *Bench) untilKnown(ctx context.Context, call func(context.Context) error) error {
	polling := Polling{Every: 3 * time.Second, Tries: 40, While: isUnknown}
	return b.account.Poll(ctx, polling, func() error { return call(ctx) })
}

// Delete removes whatever Up left, and says so. It takes no context, because an interrupted run needs it most.
func (b *Bench) Delete() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.deleted || !b.mayExist {
		b.deleted = true
		return b.deleteErr
	}
	b.deleted = true
	ctx, cancel := context.WithTimeout(context.Background(), deleteTimeout)
	defer cancel()
	b.account.say("Deleting " + b.Name)
	remove := func(ctx context.Context) error { return b.account.delete(ctx, b.Name) }
	err := remove(ctx)
	if isUnknown(err) && !b.known {
		err = b.untilKnown(ctx, remove)
	}
	// Unknown means gone, unless an upload succeeded and the API has yet to hear of it.
	if err != nil && (!isUnknown(err) || b.exists && !b.known) {
		b.deleteErr = leftBehind(b.Name, err)
		b.account.say(b.deleteErr.Error())
	}
	return b.deleteErr
}
