package bench_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/target/bench"
)

func TestDeadlineStopsEvenALeakingRoom(t *testing.T) {
	t.Parallel()
	runtime := startWith(t, probe, map[string]string{
		bench.FaultBinding:    "leak",
		bench.KeyBinding:      key,
		bench.DeadlineBinding: strconv.FormatInt(time.Now().Add(time.Hour).UnixMilli(), 10),
	})
	room := &room{t: t, runtime: runtime, url: runtime.URL() + "/rooms/arena"}
	player := room.join(0, "")
	player.do(setup(`"units":5,"sight":0,"rate":10`))

	after := room.how("skipMs=3600000&waitMs=300")
	equal(t, "timers", after.Timers, 0)
	equal(t, "alarm", after.AlarmInMs, nil)
	equal(t, "close code", player.closeCode(), 4003)
	for _, path := range []string{"/health?", "/rooms/arena?player=p1&"} {
		status, _ := get(t, runtime.URL()+path+"key="+key)
		equal(t, path, status, http.StatusGone)
	}
}
