package quote

import "testing"

func TestShellWord(t *testing.T) {
	for text, want := range map[string]string{"run-1": "run-1", "a b": "'a b'", "$(it's)": `'$(it'\''s)'`} {
		if got := Word(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
