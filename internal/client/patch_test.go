package client

import "testing"

func TestOnlyWhatChangedIsSent(t *testing.T) {
	got, err := difference(
		[]byte(`{"kept":1,"days":30,"list":["a"],"actions":{"allow":[],"cap":5},"same":{"a":1}}`),
		[]byte(`{"kept":1,"days":0,"list":null,"actions":{"allow":[],"cap":3},"same":{"a":1}}`))
	if want := `{"actions":{"cap":3},"days":0,"list":[]}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
