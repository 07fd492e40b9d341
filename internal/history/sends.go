package history

import "strings"

// WasSent says whether the report for a period has been mailed to a recipient, whose case does not matter.
func (f *File) WasSent(period, recipient string) (bool, error) {
	var sent bool
	err := f.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM sends WHERE period = ? AND recipient = ?)`,
		period, strings.ToLower(recipient)).Scan(&sent)
	return sent, f.wrap(err)
}

// RecordSent notes that the report for a period has been mailed to a recipient. It may be repeated.
func (f *File) RecordSent(period, recipient string) error {
	_, err := f.db.Exec(`INSERT OR REPLACE INTO sends VALUES (?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))`,
		period, strings.ToLower(recipient))
	return f.wrap(err)
}
