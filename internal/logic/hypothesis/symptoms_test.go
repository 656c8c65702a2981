package hypothesis

import "testing"

func TestCodeThatAnErrorQuotesSuggestsNoCause(t *testing.T) {
	for text, want := range map[string]int{
		"assert 656 < 600\n + where 656 = len(wait(futures, timeout))": 0,
		"assert 1690 < 1680\n + where 1690 = time()":                   0,
		"ValueError: bad option in connect(timeout=5)":                 0,
		"TimeoutError: timed out\n + where 1690 = time()":              1,
	} {
		if got := symptomsOf(text, text); len(got) != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
