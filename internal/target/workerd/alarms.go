package workerd

import (
	"database/sql"
	"path/filepath"
	"time"
)

// Alarm is one that an object has in storage.
type Alarm struct {
	ObjectRef
	At time.Time
}

// storedAlarms reads workerd's own lists of alarms. workerd must not be running.
func (r *Runtime) storedAlarms() (alarms []Alarm, err error) {
	for index, worker := range r.config.Workers {
		for i, namespace := range worker.Classes() {
			list := filepath.Join(r.folder.path, storageFolder, classKey(index, i), "metadata.sqlite")
			found, err := readAlarms(list, r.config.ClassLabel(index, namespace.Class))
			if err != nil {
				return nil, err
			}
			alarms = append(alarms, found...)
		}
	}
	return alarms, nil
}

func readAlarms(list, class string) (alarms []Alarm, err error) {
	if !exists(list) {
		return nil, nil
	}
	db, err := sql.Open("sqlite", list+"?_pragma=synchronous(off)")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.Query("SELECT actor_id, coalesce(actor_name, ''), scheduled_time FROM _cf_ALARM")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		object := ObjectRef{Class: class}
		var nanoseconds int64
		if err := rows.Scan(&object.ID, &object.Name, &nanoseconds); err != nil {
			return nil, err
		}
		alarms = append(alarms, Alarm{object, time.Unix(0, nanoseconds)})
	}
	return alarms, rows.Err()
}
