package meter

import (
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

const (
	maxExceptionKinds = 100
	otherExceptions   = "(other exceptions)"
)

// drained is the answer of wrapper/drain.js: every batch not yet acknowledged.
type drained struct {
	Epoch   string
	Batches []batch
}

// batch is what was counted between two drains. Times are Unix milliseconds.
type batch struct {
	Sequence int64
	At       int64
	Objects  []report
	// WorkerCounts is the Worker's requests, and what code outside any object used of other products.
	WorkerCounts  used
	WorkerEntries []entryReport
	Places        []placeReport
	// CronCounts is the part of the Worker's requests and counts that was for crons.
	CronCounts estimator.Usage
	Deliveries int
	Outside    Outside
	// OtherEvents counts timer callbacks and requests to the Worker.
	OtherEvents     float64
	Exceptions      map[string]int
	CloseExceptions int
	Peaks           []peakReport
	Spins           []spinReport
	FailedAlarms    []failedAlarmReport
}

// used is what has a price, and what has none yet.
type used struct {
	estimator.Usage
	AnalyticsPoints float64
}

// report is one incarnation's part of a batch.
type report struct {
	Class, ID, Name string
	Counts          struct {
		used
		Events, Wakes      float64
		Starts, Exceptions int
	}
	Entries      []entryReport
	AwakeBecause string
	LastAwake    int64
	// AlarmAt is nil when the incarnation knows nothing of the alarm.
	AlarmAt *float64
}

// cursor is how far one isolate's batches have been read.
type cursor struct {
	epoch    string
	sequence int64
}

// totals adds batches up, each exactly once.
type totals struct {
	// cursors, eventsByWorker and deliveries go by the Worker's index.
	cursors        map[int]cursor
	eventsByWorker map[int]float64
	deliveries     map[int]int

	at              time.Time
	total           estimator.Usage
	outsideObjects  estimator.Usage
	crons           estimator.Usage
	wakes           float64
	events          float64
	byClass         map[string]estimator.Usage
	objects         objects
	exceptions      map[string]int
	closeExceptions int
	failedAlarms    []FailedAlarm
	analyticsPoints float64
	outside         Outside
	entries         entries
	limits          limits
}

func newTotals() totals {
	return totals{
		cursors:        map[int]cursor{},
		eventsByWorker: map[int]float64{},
		deliveries:     map[int]int{},
		total:          estimator.Usage{Source: estimator.SourceLocal},
		byClass:        map[string]estimator.Usage{},
		objects:        objects{byID: map[string]*Object{}, byWord: map[string]map[string]bool{}},
		exceptions:     map[string]int{},
		entries:        newEntries(),
	}
}

// add takes an answer from each Worker's isolate, in order.
func (t *totals) add(answers ...drained) {
	for worker, answer := range answers {
		if answer.Epoch != t.cursors[worker].epoch {
			t.closeIncarnations()
			t.cursors[worker] = cursor{epoch: answer.Epoch}
		}
	}
	for worker, answer := range answers {
		t.addAnswer(worker, answer)
	}
}

func (t *totals) addAnswer(worker int, answer drained) {
	for _, batch := range answer.Batches {
		if batch.Sequence <= t.cursors[worker].sequence {
			continue
		}
		t.cursors[worker] = cursor{answer.Epoch, batch.Sequence}
		t.at = time.UnixMilli(batch.At)
		own := batch.WorkerCounts.Usage
		t.total = t.total.Plus(own)
		t.outsideObjects = t.outsideObjects.Plus(own)
		t.crons = t.crons.Plus(batch.CronCounts)
		t.deliveries[worker] = batch.Deliveries
		t.analyticsPoints += batch.WorkerCounts.AnalyticsPoints
		t.outside.add(batch.Outside)
		t.events += batch.OtherEvents
		t.closeExceptions += batch.CloseExceptions
		for _, report := range batch.Objects {
			t.addReport(report)
			t.eventsByWorker[worker] += report.Counts.Events
		}
		for _, alarm := range batch.FailedAlarms {
			t.addFailedAlarm(worker, alarm)
		}
		t.entries.addBatch(worker, batch, t.objects)
		t.limits.addBatch(worker, batch, t.entries.lines)
		for message, count := range batch.Exceptions {
			if t.exceptions[message] == 0 && len(t.exceptions) >= maxExceptionKinds {
				message = otherExceptions
			}
			t.exceptions[message] += count
		}
	}
}

func (t *totals) addReport(r report) {
	usage := r.Counts.Usage
	usage.Source = estimator.SourceLocal
	t.total = t.total.Plus(usage)
	t.analyticsPoints += r.Counts.AnalyticsPoints
	t.byClass[r.Class] = t.byClass[r.Class].Plus(usage)

	object := t.objects.byID[r.ID]
	if object == nil {
		object = &Object{Class: r.Class, ID: r.ID}
		t.objects.byID[r.ID] = object
	}
	if object.Name == "" {
		t.objects.setName(object, r.Name)
	}
	object.Usage = object.Usage.Plus(usage)
	t.events += r.Counts.Events
	t.wakes += r.Counts.Wakes
	object.Events += r.Counts.Events
	object.Wakes += r.Counts.Wakes
	object.Starts += r.Counts.Starts
	object.Exceptions += r.Counts.Exceptions
	object.Awake, object.AwakeBecause = r.AwakeBecause != "", r.AwakeBecause
	object.LastAwake = time.UnixMilli(r.LastAwake)
	if r.AlarmAt != nil {
		object.AlarmAt = time.Time{}
		if *r.AlarmAt > 0 {
			object.AlarmAt = time.UnixMilli(int64(*r.AlarmAt))
		}
	}
}

// closeIncarnations records that the runtime was killed. Alarms survive that.
func (t *totals) closeIncarnations() {
	for _, object := range t.objects.byID {
		object.Awake, object.AwakeBecause = false, ""
	}
}

// startOver forgets all usage. It keeps the state of each object, and what went wrong.
func (t *totals) startOver() {
	t.total = estimator.Usage{Source: estimator.SourceLocal}
	t.outsideObjects, t.crons = estimator.Usage{}, estimator.Usage{}
	t.wakes, t.analyticsPoints = 0, 0
	clear(t.byClass)
	t.entries.list = entryList{}
	for _, object := range t.objects.byID {
		object.Usage = estimator.Usage{}
		object.Events, object.Wakes = 0, 0
	}
}

// reading has no objects.
func (t *totals) reading() Reading {
	deliveries := 0
	for _, count := range t.deliveries {
		deliveries += count
	}
	return Reading{
		OutsideObjects: t.outsideObjects, Crons: t.crons, Deliveries: deliveries,
		At: t.at, Total: t.total, Wakes: t.wakes, Events: t.events, CloseExceptions: t.closeExceptions,
		ByClass: maps.Clone(t.byClass), Exceptions: maps.Clone(t.exceptions), FailedAlarms: slices.Clone(t.failedAlarms),
		AnalyticsPoints: t.analyticsPoints, Outside: t.outside.clone(),
	}
}
