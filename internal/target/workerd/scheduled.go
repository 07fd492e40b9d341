package workerd

import (
	"context"
	"net/url"
	"strconv"
	"time"
)

// RunScheduled calls the scheduled handler of one of Platform.Scheduled as a cron that was due at a time would, and
// returns when the handler and all that it waits for have ended.
func (r *Runtime) RunScheduled(ctx context.Context, worker, cron string, due time.Time) error {
	query := url.Values{"worker": {worker}, "cron": {cron}, "due": {strconv.FormatInt(due.UnixMilli(), 10)}}
	_, err := r.control(ctx, "/scheduled?"+query.Encode(), "")
	return err
}
