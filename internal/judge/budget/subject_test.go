package budget

import (
	"reflect"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestEverySubjectNamesFiguresThatExist(t *testing.T) {
	for _, prefixes := range subjects {
		for _, prefix := range prefixes {
			err := checkPath(reflect.TypeFor[runs.Result](), strings.Split(prefix, "."))
			if err != nil && strings.Contains(err.Error(), "there is no") {
				t.Errorf("%s: %v", prefix, err)
			}
		}
	}
}
