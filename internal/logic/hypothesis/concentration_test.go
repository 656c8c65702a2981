package hypothesis_test

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
)

func TestAConcentrationNamesAllOfItsEnvs(t *testing.T) {
	found := hypothesis.FromRules(flake.Finding{Evidence: []flake.Evidence{{ID: "e1", Factor: flake.ByEnv, Values: []string{"mac", "windows"}}}})
	if len(found) != 1 || found[0].Claims[0].Value != "mac, windows" {
		t.Errorf("got %+v", found)
	}
}
