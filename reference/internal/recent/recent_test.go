package recent

import (
	"strconv"
	"testing"
)

func TestOnlyTheOldestIsForgotten(t *testing.T) {
	var ids IDs
	for i := range Size + 1 {
		ids.Add(strconv.Itoa(i), "first")
		ids.Add(strconv.Itoa(i), "second")
	}
	if _, known := ids.Workspace("0"); known {
		t.Error("the oldest id is still there")
	}
	if workspace, _ := ids.Workspace("1"); workspace != "first" {
		t.Errorf("the next oldest has the workspace %q", workspace)
	}
}
