package swarm

import (
	"testing"

	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

func TestACloseIsReadByItsCodeAndThenItsWords(t *testing.T) {
	for _, test := range []struct {
		code   int
		reason string
		want   closeMeaning
	}{
		{1011, "game over", crashed}, {1000, "", closedOnPurpose}, {1005, "", closedOnPurpose},
		{1008, "", closedOnPurpose}, {1013, "", closedOnPurpose}, {4000, "", closedWithOwnCode},
		{4000, "overflow", closedWithOwnCode}, {4000, "GAME_OVER", closedOnPurpose}, {4001, "room full", closedOnPurpose},
	} {
		if got := meaningOf(wsclient.End{By: wsclient.ByRoom, Code: test.code}, test.reason); got != test.want {
			t.Errorf("%d %q means %d, want %d", test.code, test.reason, got, test.want)
		}
	}
}

func TestAFrameThatCannotBeReadCutsItsPlayerOff(t *testing.T) {
	if got := meaningOf(wsclient.End{By: wsclient.BadFrame}, ""); got != crashed {
		t.Errorf("it means %d", got)
	}
}
