package meter

import (
	_ "embed"
	"testing"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

//go:embed testdata/habits.js
var habitsWorker []byte

func startRoomsOf(t *testing.T, worker []byte) metered {
	t.Helper()
	return startMetered(t, workerd.Config{Workers: []workerd.Worker{{
		Modules: []workerd.Module{{Name: "worker.js", Source: worker}}, CompatibilityDate: recentDate,
		Namespaces: []workerd.Namespace{{Binding: "ROOM", Class: "Room"}},
	}}})
}

func TestEachTimerIsAHabitOfItsOwn(t *testing.T) {
	t.Parallel()
	m := startRoomsOf(t, habitsWorker)
	for name, want := range map[string]struct {
		afterRows       float64
		habits, pending int
	}{"two": {150, 2, 2}, "countdown": {100, 1, 0}, "rearmed": {6, 1, 1}} {
		m.get("/" + name)
		m.await(name, func(object Object) bool { return object.Usage.RowsWritten >= want.afterRows })
		before := m.object(name)
		object := m.await(name, func(object Object) bool { return object.LastAwake.After(before.LastAwake) })
		var pending int
		var rows float64
		for _, habit := range object.Habits {
			if rows += habit.Usage.RowsWritten; habit.PendingUntil.Equal(object.LastAwake) {
				pending++
			}
		}
		if len(object.Habits) != want.habits || pending != want.pending || rows != object.Usage.RowsWritten {
			t.Errorf("%s: want %+v, got %d pending in %+v", name, want, pending, object)
		}
	}
}

func TestAnOccasionThatADrainDividedCountsOnce(t *testing.T) {
	var habit Habit
	for _, next := range []occasion{{At: 0}, {At: 1000}, {At: 1001, Continues: true}, {At: 2000}} {
		next.Counts.RowsWritten = 5
		habit.add(next)
	}
	if habit.Count != 3 || habit.MostWrites != 10 || habit.Interval() != 1 {
		t.Errorf("%+v", habit)
	}
}
