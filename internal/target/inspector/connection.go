package inspector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const maxAnswerBytes = 128 << 20

// connection is to the inspector of one Worker. It is for one goroutine at a time.
type connection struct {
	conn   *websocket.Conn
	lastID int
	// answeredLate is the id of the last answer that came while another was waited for.
	answeredLate int
	// contextID is that of the Worker's code, once the inspector has told of it.
	contextID int
}

type call struct {
	ID     int            `json:"id"`
	Method string         `json:"method"`
	Params map[string]any `json:"params,omitempty"`
}

func connect(ctx context.Context, workerURL string) (*connection, error) {
	conn, _, err := websocket.Dial(ctx, workerURL, nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, fmt.Errorf("the inspector: %w", err)
	}
	conn.SetReadLimit(maxAnswerBytes)
	return &connection{conn: conn}, nil
}

// Close hangs up.
func (c *connection) Close() { _ = c.conn.CloseNow() }

// send returns the id that the answer will have.
func (c *connection) send(ctx context.Context, request call) (int, error) {
	c.lastID++
	request.ID = c.lastID
	return request.ID, wsjson.Write(ctx, c.conn, request)
}

// call waits for the answer, and returns its result.
func (c *connection) call(ctx context.Context, request call) (json.RawMessage, error) {
	id, err := c.send(ctx, request)
	for err == nil {
		var answer struct {
			ID     int
			Result json.RawMessage
			Params struct{ Context struct{ ID int } }
			Error  *struct{ Message string }
		}
		switch err = wsjson.Read(ctx, c.conn, &answer); {
		case err != nil:
		case answer.ID == 0:
			c.contextID = cmp.Or(c.contextID, answer.Params.Context.ID)
		case answer.Error != nil:
			err = errors.New(answer.Error.Message)
		case answer.ID != id:
			c.answeredLate = answer.ID
		default:
			return answer.Result, nil
		}
	}
	return nil, fmt.Errorf("the inspector's %s: %w", request.Method, err)
}
