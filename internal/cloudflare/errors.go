package cloudflare

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

// The rights that a token needs, as Cloudflare's dashboard names them.
const (
	RightToAnalytics = "Account Analytics: Read"
	RightToRead      = "the Workers role Content Read-Only (or the older Workers Scripts: Read)"
	RightToDeploy    = "the role Admin for all Workers (or the older Workers Scripts: Edit); " +
		"the role Editor can neither create nor delete a Worker"
)

const rightsNeeded = "the token needs " + RightToAnalytics + " and " + RightToRead

// The failures that a caller can work around.
var (
	ErrDenied       = errors.New("access denied")
	ErrTooOld       = errors.New("past retention")
	ErrUnknownField = errors.New("unknown field")
)

// The failures that the client works around.
var (
	errTooWide     = errors.New("window too wide")
	errTooCostly   = errors.New("query too costly")
	errPageTooLong = errors.New("page too long")
	errRateLimited = errors.New("rate limited")
	errPassing     = errors.New("passing failure")
)

var kindsOfMessage = []struct {
	text string
	kind error
}{
	{"not authorized", ErrDenied}, {"does not have access", ErrDenied}, {"authentication error", ErrDenied},
	{"cannot request data older than", ErrTooOld}, {"unknown field", ErrUnknownField},
	{"time range is too large", errTooWide}, {"time range wider than", errTooWide},
	{"limit must be positive", errPageTooLong},
	{"rate limiter budget depleted", errRateLimited},
	{"too many nodes", errTooCostly}, {"excessive resources", errTooCostly},
	{"unable to execute query", errPassing}, {"too many queries in progress", errPassing},
	{"internal server error", errPassing},
}

// failure is an error of the API as redacted text. The original is dropped: its address and headers hold secrets.
type failure struct {
	kind       error
	text, cure string
	retryAfter time.Duration
}

func (f *failure) Unwrap() error { return f.kind }

func (f *failure) Error() string {
	if errors.Is(f.kind, ErrDenied) {
		return f.text + "; " + cmp.Or(f.cure, "check CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID: "+rightsNeeded)
	}
	return f.text
}

// WithCure returns err with other advice in place of the usual, if it is Cloudflare's denial of access.
// It is for a call that needs more than the rights to read.
func WithCure(err error, cure string) error {
	if denied, ok := errors.AsType[*failure](err); ok && errors.Is(denied, ErrDenied) {
		return &failure{kind: ErrDenied, text: denied.text, cure: cure}
	}
	return err
}

func (c *Client) fail(kind error, text string) *failure {
	text = format.Text(strings.NewReplacer(c.token, "[token]", c.account, "[account]").Replace(text))
	return &failure{kind: kind, text: fmt.Sprintf("%.400s", text)}
}

func (c *Client) unreachable(err error) error {
	return c.fail(errPassing, "no answer from Cloudflare: "+err.Error())
}

// envelope is what REST and GraphQL replies have in common.
type envelope struct {
	Errors []struct {
		Code    int
		Message string
	}
}

// refusal explains a reply that is not a success.
func (c *Client) refusal(response *http.Response, body envelope) error {
	var messages []string
	for _, problem := range body.Errors {
		messages = append(messages, problem.Message)
	}
	said := strings.Join(messages, "; ")
	text := fmt.Sprintf("Cloudflare answered HTTP %d %q", response.StatusCode, said)
	refused := c.fail(kindOf(response.StatusCode, said), text)
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		refused.retryAfter = time.Duration(min(seconds, int(budgetPeriod.Seconds()))) * time.Second
	}
	return refused
}

func kindOf(status int, message string) error {
	for _, known := range kindsOfMessage {
		if strings.Contains(strings.ToLower(message), known.text) {
			return known.kind
		}
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return ErrDenied
	case status == http.StatusTooManyRequests:
		return errRateLimited
	case status >= http.StatusInternalServerError:
		return errPassing
	}
	return nil
}
