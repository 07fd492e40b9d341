package cloudflare

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/cloudflare/cloudflare-go/v7/option"
)

// sdkOptions set up a service, which by itself has no base URL, and retries every method with waits that have no cap.
func (c *Client) sdkOptions() []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(c.baseURL), option.WithAPIToken(c.token), option.WithHTTPClient(c.http),
		option.WithMaxRetries(0), option.WithMiddleware(c.requireSuccess),
	}
}

// requireSuccess fails on HTTP 200 with success:false, which the SDK lets through.
func (c *Client) requireSuccess(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var body struct {
		envelope
		Success bool
	}
	if json.Unmarshal(text, &body) != nil || !body.Success || response.StatusCode >= http.StatusMultipleChoices {
		return nil, c.refusal(response, body.envelope)
	}
	accepted := *response
	accepted.Body = io.NopCloser(bytes.NewReader(text))
	return &accepted, nil
}

// sdkFailure redacts an error of the SDK's.
func (c *Client) sdkFailure(err error) error {
	if refused, ok := errors.AsType[*failure](err); ok {
		return refused
	}
	return c.unreachable(err)
}

func (c *Client) unreachable(err error) error {
	return c.fail(errPassing, "no answer from Cloudflare: "+err.Error())
}
