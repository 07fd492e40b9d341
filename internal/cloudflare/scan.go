package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// smallestPage is as far as pages shrink; after that, windows do.
const smallestPage = 1000

// Scan visits every row of a selection once, and stops at an error from visit.
// When the window has to be split, a group comes as several rows, the earlier first, for the caller to add up.
func (c *Client) Scan(ctx context.Context, selection Selection, visit func(*Row) error) error {
	limits, err := c.Limits(ctx, selection.Dataset)
	if err != nil {
		return err
	}
	if limits.Enabled {
		err = c.scanFrom(ctx, selection, "", visit)
	} else {
		err = c.fail(ErrDenied, "the account does not have this dataset")
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", selection.Dataset, err)
	}
	return nil
}

// scanFrom reads the rows from a key on, in windows as long as are allowed.
func (c *Client) scanFrom(ctx context.Context, s Selection, fromKey string, visit func(*Row) error) error {
	limits := c.limits[s.Dataset]
	_, step := s.clock()
	for s.Since.Before(s.Until) {
		part := s
		if s.Until.Sub(s.Since) > limits.Window {
			part.Until = s.Since.Add(max(limits.Window, step)).Truncate(step)
		}
		if err := c.scanWindow(ctx, part, fromKey, visit); err != nil {
			return err
		}
		s.Since = part.Until
	}
	return nil
}

// scanWindow reads page after page. There is no cursor, and a full page is cut without a word,
// so the rows of a full page's last key are dropped, and asked for again.
func (c *Client) scanWindow(ctx context.Context, s Selection, fromKey string, visit func(*Row) error) error {
	limits := c.limits[s.Dataset]
	for {
		rows, more, err := c.readPage(ctx, s, fromKey)
		switch {
		case errors.Is(err, errPageTooLong) && limits.PageSize > 1:
			limits.PageSize = allowedPage(err, limits.PageSize)
			continue
		case errors.Is(err, errTooCostly) && limits.PageSize > smallestPage:
			limits.PageSize = max(limits.PageSize/2, smallestPage)
			continue
		case errors.Is(err, errTooCostly) || errors.Is(err, errTooWide):
			return c.scanHalves(ctx, s, fromKey, visit, err)
		case err != nil:
			return err
		}
		if more {
			fromKey = s.keyOf(&rows[len(rows)-1])
			rows = slices.DeleteFunc(rows, func(row Row) bool { return s.keyOf(&row) == fromKey })
			if len(rows) == 0 {
				why := fmt.Errorf("one %s fills a page of %d rows", s.Dimensions[0], limits.PageSize)
				return c.scanHalves(ctx, s, fromKey, visit, why)
			}
		}
		for i := range rows {
			rows[i].dataset = s.Dataset
			if err := visit(&rows[i]); err != nil {
				return err
			}
		}
		if !more {
			return nil
		}
	}
}

var statedPage = regexp.MustCompile(`not greater than (\d+)`)

// allowedPage returns the size that a refusal of a page names, or else half of the size that was refused.
func allowedPage(refusal error, refused int) int {
	if stated := statedPage.FindStringSubmatch(refusal.Error()); stated != nil {
		if size, err := strconv.Atoi(stated[1]); err == nil && size > 0 && size < refused {
			return size
		}
	}
	return refused / 2
}

func (c *Client) readPage(ctx context.Context, s Selection, fromKey string) (rows []Row, more bool, err error) {
	size := c.limits[s.Dataset].PageSize
	account, err := ask[map[Dataset][]Row](ctx, c, s.page(fromKey, size))
	if err != nil {
		return nil, false, err
	}
	rows = account[s.Dataset]
	if rows == nil {
		return nil, false, errors.New("the answer has neither rows nor an error; try again later")
	}
	if s.OnlyAlone {
		rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Max.ActiveWebsocketConnections > 0 })
	}
	return rows, len(rows) >= size, nil
}

// scanHalves reads a window in two parts. If the window is too short to split, it returns why as its error.
func (c *Client) scanHalves(ctx context.Context, s Selection, fromKey string, visit func(*Row) error, why error) error {
	_, step := s.clock()
	half := s.Until.Sub(s.Since) / 2
	middle := s.Since.Add(half).Truncate(step)
	if !middle.After(s.Since) {
		middle = middle.Add(step)
	}
	if !middle.Before(s.Until) {
		return why
	}
	if errors.Is(why, errTooWide) {
		c.limits[s.Dataset].Window = half + step
	}
	first, second := s, s
	first.Until, second.Since = middle, middle
	if err := c.scanFrom(ctx, first, fromKey, visit); err != nil {
		return err
	}
	return c.scanFrom(ctx, second, fromKey, visit)
}
