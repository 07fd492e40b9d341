package project

import (
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

func TestThePlatform(t *testing.T) {
	p := load(t, Options{Dir: "testdata/platform"})
	equal(t, p.StandIns, []string{
		"KV KV (empty)", "R2 FILES (empty)", "Analytics Engine POINTS (keeps nothing)",
		"D1 DB (2 migrations)", "D1 SAME (2 migrations)", "Queue JOBS (in memory)",
	})
	r := start(t, p)

	t.Run("queues batch, retry and give up", func(t *testing.T) {
		equal(t, r.get(t, "/send"), `"sent"`)
		for _, line := range []string{
			"jobs got a#1,b#1", "jobs got poison#1", "jobs got poison#2", "dead got poison#1",
			`Moving a message on queue "jobs" to dead letter queue "dead"`,
		} {
			r.awaitOutput(t, line)
		}
	})
	t.Run("a cron is metered apart", func(t *testing.T) {
		if err := r.runtime.FireCron(t.Context(), p.Config().Platform.Crons[0], time.UnixMilli(300_000)); err != nil {
			t.Fatal(err)
		}
		r.awaitOutput(t, "*/5 * * * * was due at 300000")
		reading := r.read(t)
		equal(t, reading.Crons, estimator.Usage{WorkerRequests: 1, WorkersKVReads: 1, WorkersKVWrites: 1})
		equal(t, reading.Total.WorkersKVWrites, 1)
	})
	t.Run("a table is missing until the game makes it", func(t *testing.T) {
		equal(t, r.get(t, "/probe"), `"probed"`)
		equal(t, r.read(t).Outside.MissingTables, map[string]int{"lost": 1})
	})
	t.Run("stores outlive a kill", func(t *testing.T) {
		equal(t, r.get(t, "/write"), `"done"`)
		if err := r.meter.Restart(t.Context()); err != nil {
			t.Fatal(err)
		}
		equal(t, r.get(t, "/read"), `[["migrated; once","written"],1000,5000]`)
		equal(t, r.runtime.HeldBytes(workerd.KV), int64(1000+len("yes")))
		equal(t, r.runtime.HeldBytes(workerd.R2), 5000)
		equal(t, r.read(t).AnalyticsPoints, 1)
	})
}

// withKeys is a project whose config has some more keys.
func withKeys(keys string, others files) files {
	others["wrangler.json"] = `{"main": "a.js", "compatibility_date": "2026-01-01",` + "\n" + keys + "}"
	others["a.js"] = "export default {}"
	return others
}

func TestNothingIsFetchedForAProjectWithoutSimulators(t *testing.T) {
	t.Setenv("ROOMSCOPE_CACHE", t.TempDir())
	t.Setenv("PATH", "")
	config := load(t, Options{Dir: withKeys(`"triggers": {"crons": ["* * * * *"]}`, files{}).write(t)}).Config()
	if folder, err := config.Platform.Fetch(t.Context(), nil); folder != "" || err != nil {
		t.Errorf("fetched %q, %v", folder, err)
	}
}

func TestMigrationsInFolders(t *testing.T) {
	for _, keys := range []string{``, `, "migrations_pattern": "./db/**/*.sql"`} {
		dir := withKeys(`"d1_databases": [{"binding": "DB", "migrations_dir": "db"`+keys+`}]`, files{
			"db/20260102_b/migration.sql": "second", "db/20260101_a/migration.sql": "first",
		}).write(t)
		var texts []string
		for _, migration := range load(t, Options{Dir: dir}).Config().Platform.Migrations {
			texts = append(texts, migration.Text)
		}
		equal(t, texts, []string{"first", "second"})
	}
}

func TestABadMigrationNamesItsLine(t *testing.T) {
	dir := withKeys(`"d1_databases": [{"binding": "DB"}]`, files{"migrations/1.sql": `BEGIN TRANSACTION;
CREATE TABLE a (b); /* ; */
CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; SELECT ';'; END;
INSERT INTO missing VALUES (1);
COMMIT;`}).write(t)
	_, err := workerd.Start(t.Context(), load(t, Options{Dir: dir}).Config())
	if err == nil || !strings.Contains(err.Error(), "1.sql:4: D1 refused this statement: no such table: missing") {
		t.Errorf("got %v", err)
	}
}

func TestBadPlatformKeys(t *testing.T) {
	for keys, want := range map[string]string{
		`"d1_databases": [{}]`: ":2: each of d1_databases needs a binding",
		`"queues": {"consumers": [{"queue": "q", "max_batch_size": 0}]}`: ":2: max_batch_size must be from 1 to 100",
		`"queues": {"consumers": [{"queue": "q"}, {"queue": "q"}]}`:      ":2: the queue q has two consumers",
	} {
		_, err := Load(Options{Dir: withKeys(keys, files{}).write(t)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestABadCronIsAWarning(t *testing.T) {
	p := load(t, Options{Dir: withKeys(`"triggers": {"crons": ["0 0 * * 0"]}`, files{}).write(t)})
	wantWarning(t, p, `wrangler.json:2: the cron "0 0 * * 0" will not fire`)
}
