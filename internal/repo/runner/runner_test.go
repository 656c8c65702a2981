package runner

import (
	"strings"
	"testing"
)

func noVariables(string) string { return "" }

func TestSignsThatFailedTestsAreNotTheWholeStory(t *testing.T) {
	const whole, cut, other = "", "incomplete_run", "unexplained_exit"
	for _, c := range []struct {
		command, output string
		code, failed    int
		want            string
	}{
		{"pytest -q -k x", "1 failed", 1, 1, whole},
		{"python -m pytest -vx", "", 1, 1, cut},
		{"pytest -rx", "", 1, 1, whole},
		{"pytest -x", "", 0, 0, whole},
		{"pytest --maxfail 3", "", 1, 2, whole},
		{"pytest --maxfail=3", "", 1, 3, cut},
		{"pytest -x --maxfail=0", "", 1, 1, whole},
		{"pytest", "\x1b[31m!!!! KeyboardInterrupt !!!!\x1b[0m\r\n", 2, 1, cut},
		{"pytest", "", 3, 1, other},
		{"pytest", "1 failed in 0.1s\nTraceback (most recent call last):\n  File \"_pytest/config/__init__.py\", line 1, in console_main\n", 1, 1, other},
		{"pytest", "FAIL Required test coverage of 90% not reached.\n", 1, 1, other},
		{"go test -x ./...", "", 1, 1, whole},
		{"go test -failfast ./...", "", 1, 1, cut},
		{"go test -failfast=false ./...", "", 1, 1, whole},
		{"./ci.sh", "panic: test timed out after 10m0s\n", 1, 1, cut},
		{"jest --bail", "", 1, 1, cut},
		{"npm test", "Test Suites: 1 failed, 1 of 9 total\n", 1, 1, cut},
		{"npm test", "Test Suites: 1 failed, 8 skipped, 1 of 9 total\n", 1, 1, whole},
		{"mvn test", "[INFO] shop-web ........ SKIPPED\n", 1, 1, cut},
		{"timeout 60 pytest", "", 124, 1, cut},
		{"make test", "", 2, 1, whole},
		{"./ci.sh", "", 2, 1, other},
		{"npx mocha", "", 4, 4, whole},
	} {
		got := ""
		for _, p := range Problems(strings.Fields(c.command), noVariables, Exit{Code: c.code, Output: outputOf(excerpt(c.output), nil)}, c.failed) {
			got += p.Reason
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if len(Problems([]string{"sh", "-c", "cd x&&pytest"}, func(string) string { return "-x" }, Exit{Code: 1}, 1)) == 0 {
		t.Error("PYTEST_ADDOPTS, for a pytest in a script, is not seen")
	}
}

func TestAReadyMadeRerunKeepsTheFlagsThatMayCauseAFailure(t *testing.T) {
	for _, c := range []struct{ runner, command, want string }{
		{"go", "go test -race -tags e2e -coverprofile c.out -run X ./... -args -v", "go test {tests} -race -tags e2e -args -v"},
		{"go", "gotestsum --junitfile j.xml -- -count 5 ./a", "go test {tests} -count 5"},
		{"go", "go test -C svc . -db pg", "go test -C svc {tests} -db pg"},
		{"go", "", "go test {tests}"},
		{"pytest", "pytest --data . -n2 .", "pytest --data . -n2 {tests}"},
		{"pytest", "uv run pytest -c conftest.py --cov . --timeout 5 -q pytest.go::x --junitxml=j.xml", "uv run pytest -c conftest.py --timeout 5 -q {tests}"},
		{Auto, "npx jest --ci --shard 1/2 --coverage src", "npx jest {tests} --ci src"},
		{Auto, "npx vitest run --shard=1/2 --reporter junit .", "npx vitest run --reporter junit {tests}"},
		{Auto, "npx playwright test --project a b --shard 1/2", "npx playwright test {tests} --project a b"},
		{Auto, "cargo nextest run -E all() --partition count:1/2 -P ci -- --skip x", "cargo nextest run {tests} -P ci -- --skip x"},
		{Auto, "make pytest", ""},
		{"pytest", "./ci.sh", ""},
	} {
		r, err := NewPlanner("", c.runner, strings.Fields(c.command), noVariables)
		if err != nil || strings.Join(r.template, " ") != c.want {
			t.Errorf("%s: got %+v, %v", c.command, r, err)
		}
	}
}
