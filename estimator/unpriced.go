package estimator

// beyondTheModel is what the models of a game and of a world leave out. They cannot know whether a game has any.
const beyondTheModel = "any logs or other products, which the model leaves out"

// NotPriced names what the usage shows to be in use, and has no quantity for.
func (u Usage) NotPriced() []string { return u.notPriced(u.RowsWritten+u.KVWriteUnits > 0) }

// NotPriced names what the run showed the game to use, and a month of it has no quantity for.
func (m Measured) NotPriced() []string {
	if m.Whole != nil {
		// Whole matches show all that is stored, so none of it is missing where there is none.
		return Usage{WorkerRequests: m.everything().WorkerRequests}.notPriced(false)
	}
	return m.everything().notPriced(m.leavesStorage())
}

// everything is above zero in each quantity that the game uses at all.
func (m Measured) everything() Usage {
	return m.Match(Played{MatchSeconds: m.Seconds}).Plus(m.EachMonth)
}

// leavesStorage takes a game that is deployed or ends by itself to keep what it writes,
// since what it leaves is not measured.
func (m Measured) leavesStorage() bool {
	used := m.everything()
	return m.StoredBytes > 0 || (m.EndsByItself || m.Counted) && used.RowsWritten+used.KVWriteUnits > 0
}

func (u Usage) notPriced(roomsStore bool) (names []string) {
	add := func(name string, used bool, quantity float64) {
		if used && quantity == 0 {
			names = append(names, name)
		}
	}
	add("what rooms store", roomsStore, u.StoredGB+u.KVStoredGB)
	add("what D1 stores", u.D1RowsWritten+u.D1RowsRead > 0, u.D1StoredGB)
	add("what Workers KV stores", u.WorkersKVWrites > 0, u.WorkersKVStoredGB)
	add("what R2 stores", u.R2ClassA+u.R2ClassB > 0, u.R2StoredGB)
	add("the Worker's CPU time", u.WorkerRequests > 0, u.WorkerCPUMs)
	return append(names, "tax")
}
