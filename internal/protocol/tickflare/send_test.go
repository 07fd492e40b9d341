package tickflare

import "testing"

func TestPlayerFramesAreAppended(t *testing.T) {
	got := string(AppendCommand([]byte("kept"), 41, []byte(`{"type":"move"}`)))
	if want := `kept{"t":"cmd","id":41,"data":{"type":"move"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
