package tickflare

import "testing"

func TestPlayerFramesAreAppended(t *testing.T) {
	got := string(AppendLeave(AppendCommand([]byte("kept"), 41, []byte(`{"type":"move"}`)), 42))
	if want := `kept{"t":"cmd","id":41,"data":{"type":"move"}}{"t":"leave","id":42}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
