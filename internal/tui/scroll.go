package tui

import "math"

// scroll is how far down a long text has been moved.
type scroll struct{ top, page int }

// move follows a key. window keeps the result within the text, whose length depends on the screen's size.
func (s *scroll) move(key string) {
	switch key {
	case "up", "k":
		s.top--
	case "down", "j":
		s.top++
	case "pgup":
		s.top -= s.page
	case "pgdown", "space":
		s.top += s.page
	case "home", "g":
		s.top = 0
	case "end", "G":
		s.top = math.MaxInt32 / 2
	}
}

// window returns the lines that are in view.
func (s *scroll) window(lines []string, height int) []string {
	s.page = height
	s.top = max(0, min(s.top, len(lines)-height))
	return lines[s.top:min(len(lines), s.top+height)]
}
