package runs

import "testing"

func TestAFindingThatDoesNotFitOnTheDiskIsKept(t *testing.T) {
	journal, err := StartJournal(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	journal.AddFinding(Finding{Code: "stall"})
	_ = journal.file.Close()
	journal.AddFinding(Finding{Code: "lost-commands"})
	var run Run
	if err := journal.Replay(&run); err == nil || len(run.Findings) != 2 {
		t.Errorf("%+v, %v", run.Findings, err)
	}
}
