package signature

import "testing"

func TestSignatureMasksWhatVaries(t *testing.T) {
	for message, want := range map[string]string{
		"worker 0x7f3a9c1d at 10.0.0.7:5776 silent for 8.21s":                     "worker <address> at <ip>:<port> silent for <duration>",
		`open /tmp/TestA123/001/db and C:\Users\me\Temp\x1\db`:                    "open <tmp> and <tmp>",
		"no file '/home/runner/work/app/conf.yml'":                                "no file '<dir>/conf.yml'",
		"job 0b7e1f3c-1a2b-4c3d-8e9f-001122334455 in 3fa9c1d2e4":                  "job <id> in <id>",
		"at 2026-01-05T10:00:01.5Z, or 2026-01-05 10:00:01":                       "at <time>, or <time> <time>",
		"assert 1720808292.54 < (1720808286.47 + 5)":                              "assert <n> < (<n> + 5)",
		"Cart@6e576b5a in pid=8215 after 30 seconds":                              "Cart@<address> in pid=<n> after <duration>",
		"refused by ('127.0.0.1', 50123)":                                         "refused by ('<ip>', <port>)",
		"cart_test.go:41: GET http://shop:8080/v1/cart: 503 != 200":               "GET http://shop:<port>/v1/cart: 503 != 200",
		"NullPointerException\n\tat shop.Cart.add(Cart.java:12)":                  "NullPointerException",
		"Traceback (most recent call last):\n  File \"x\", line 1\nKeyError: 'a'": "KeyError: 'a'",
		"key 'sum-4e0...9c1d2e4f' with {'port': 4991}":                            "key 'sum-<id>' with {'port': <n>}",
		"no such element (Session info: chrome=121.0.6167.85)":                    "no such element (Session info: chrome=<version>)",
		"stuck in pool-3-thread-17 and ThreadId(42)":                              "stuck in pool-<n>-thread-<n> and ThreadId(<n>)",
		"expected 100000 but got 100001":                                          "expected 100000 but got 100001",
	} {
		if got := Of(Texts{Message: message}).Text; got != want {
			t.Errorf("Signature(%q)\n got %q\nwant %q", message, got, want)
		}
	}
}

func TestAValueMayDifferOnlyWhereTheFlakesVary(t *testing.T) {
	for _, c := range []struct {
		signature string
		known     []string
		want      bool
	}{
		{"503 == 200", []string{"503 == 200"}, true},
		{"403 == 200", []string{"503 == 200"}, false},
		{"7 == 10", []string{"8 == 10", "9 == 10"}, true},
		{"8 == 11", []string{"8 == 10", "9 == 10"}, false},
		{"'a' in ['z']", []string{"'a' in ['x']", "'a' in ['x', 'y']"}, true},
		{"'b' in ['x']", []string{"'a' in ['x']", "'a' in ['x', 'y']"}, false},
		{"KeyError: 'b'", []string{"KeyError: 'a'"}, false},
		{"7 != 10", []string{"8 == 10", "9 == 10"}, false},
	} {
		if got := matchesAny(c.signature, c.known); got != c.want {
			t.Errorf("matchesAny(%q, %q) = %t", c.signature, c.known, got)
		}
	}
}
