//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// tour runs every command that answers in JSON, and so stores some of everything.
type tour struct {
	*team
	shapes promises
	token  string
}

var arrayIndex = regexp.MustCompile(`\[\d+\]`)

// do runs a command, notes the shape of its answer, and returns that.
func (tr *tour) do(line string, more ...string) []byte {
	tr.Helper()
	words := strings.Fields(line)
	cmd := tr.command(append(words, more...)...)
	out, _ := cmd.Output() // the answer may be no
	found, _, _ := commands()[0].Find(words)
	if err := tr.note(found.CommandPath(), out); err != nil || cmd.ProcessState.ExitCode() > 1 {
		tr.Fatalf("%s: %v\n%s", line, err, cmd.Stderr)
	}
	return out
}

func (tr *tour) note(command string, answer []byte) error {
	tr.shapes.add("%s", command)
	return eachLeaf(answer, func(path string, value any) {
		kind := strings.NewReplacer("json.Number", "number", "[]interface {}", "array", "<nil>", "null").Replace(fmt.Sprintf("%T", value))
		if command == "inquest demo" { // it holds a report and an investigation, of a history that moves with the day
			path, kind = "."+strings.Split(path, ".")[1], ""
		}
		path = arrayIndex.ReplaceAllString(path, "[]")
		tr.shapes.add("%s %s %s", command, path, kind)
		for end := strings.LastIndex(path, "[]"); end >= 0; end = strings.LastIndex(path[:end], "[]") {
			tr.shapes.add("%s %s array", command, path[:end])
		}
	})
}

func idOf(answer []byte) string { return recode[struct{ ID string }](json.RawMessage(answer)).ID }

func takeTour(t *testing.T) *tour {
	f, services := newFolder(t), newServices(t)
	f.repository(pollutedSuite)
	tr := &tour{team: &team{tracker: newTracker(t, f)}, shapes: promises{}}
	f.env = append(services.variables(settings.OpenAI), "GITHUB_TOKEN="+providerKey, "GITHUB_API_URL="+tr.URL, "INQUEST_ACTOR=ann")
	f.logs = regexp.MustCompile(``)
	tr.server = f.serve(never)
	must(0, tr.note("inquest serve", must(json.Marshal(tr.Addresses))))
	tr.sendResults()
	tr.investigate()
	tr.change()
	tr.repair()
	tr.grantAccess()
	return tr
}

// Every release's data has this upload, so neither of these may change.
const (
	tourReport = `<testsuite><testcase classname="cart" name="flakes" time="0.5"><failure message="busy"/></testcase>
		<testcase classname="cart" name="new"><failure message="timed out">a stack trace</failure></testcase>
		<testcase classname="cart" name="later"><skipped message="not yet"/></testcase></testsuite>`
	tourUpload = " red.xml --started-at 2026-01-03T13:00:00Z --commit c1 --branch main --job unit --shard 1 --tag runner=large --run g1 --env linux"
)

func (tr *tour) sendResults() {
	tr.importRedRun()
	tr.do("import history.csv --project other")
	tr.do("backtest history.csv")
	tr.do("eval ranking history.csv")
	put(filepath.Join(tr.dir, "red.xml"), tourReport)
	tr.do("ingest" + tourUpload)
	tr.do("gate" + tourUpload + " --env mac")
	tr.do("gate --run g1")
	tr.do("ingest red.xml --started-at 2026-01-03T14:00:00Z --commit c2 --run p1 --branch topic --pull-request 7 --component web")
	tr.do("report --all")
	tr.do("explain cart::flakes")
}

func (tr *tour) investigate() {
	tr.do("admin ai-policy --enable --failure-text all --browse-hosts docs.example")
	tr.do("doctor")
	tr.do("eval hypotheses -n 1")
	tr.do("investigate g1")
	id := idOf(tr.do("investigate red"))
	tr.do("investigations show " + id)
	tr.do("investigations cancel " + id)
	tr.do("investigations list --limit 1")
	tr.do("rulings add " + id + " note --reason seen")
	tr.do("rulings undo 1 --reason unseen")
	tr.do("rulings list --limit 1")
	tr.do("admin ai-policy --disable")
}

func (tr *tour) change() {
	tr.do("policy --never-excuse money --protect src --forbid sleep --default-branch main --reason ours")
	tr.do("quarantine sync")
	for _, test := range []string{"test_adds[card]", "test_removes"} {
		tr.do("quarantine add --reason moving --expires 1d", test)
	}
	tr.do("quarantine release test_removes --reason moved")
	tr.do("quarantine list")
	tr.do("quarantine export json")
	tr.do("runs exclude 1 --reason full")
	tr.do("runs list")
	tr.do("actions connect --repository me/shop --webhook-url https://hooks.example/1 --webhook-secret", strings.Repeat("s", 16))
	tr.do("actions --allow issue --min-flaky-runs 1000")
	tr.run("started_at=2026-01-03T15:00:00Z", "cart", "mends")
	tr.do("tests alias breaks mends")
	tr.do("audit --limit 1")
}

func (tr *tour) repair() {
	tr.do("hunt --runs 4 --project code")
	id := recode[fixed](json.RawMessage(tr.do("fix --test test_is_empty --project code"))).Repairs[0].ID
	tr.do("bisect --test test_adds --good HEAD --max-runs 2 --project code")
	tr.do("repairs list --project code")
	tr.do("repairs show --project code " + id)
}

func (tr *tour) grantAccess() {
	tr.token = recode[access.NewOrg](json.RawMessage(tr.do("admin setup --admin github:ann"))).AdminToken.Secret
	tr.do("admin orgs create labs --project api --admin bo@example.com")
	tr.do("admin projects create billing")
	for _, name := range []string{"cy", "di"} {
		tr.do("admin members add --role developer github:" + name)
		token := idOf(tr.do("admin tokens create laptop --project default --member github:" + name))
		binding := idOf(tr.do("admin agents bind bot --member github:"+name, "--subject", name))
		tr.do("admin repositories allow", fmt.Sprint(name[0]))
		if name == "di" {
			tr.do("admin repositories remove", fmt.Sprint(name[0]))
			tr.do("admin agents unbind " + binding)
			tr.do("admin tokens revoke " + token)
			tr.do("admin members remove github:di")
		}
	}
	for _, list := range []string{"orgs", "projects", "members", "tokens", "agents", "repositories"} {
		tr.do("admin " + list + " list")
	}
	tr.do("admin audit --limit 1")
	tr.do("whoami")
}

func TestPromisedJSON(t *testing.T) {
	t.Parallel()
	tr := takeTour(t)
	for _, line := range []string{"version", "migrate", "demo", "backup all.zip"} {
		tr.do(line)
	}
	tr.folder = newFolder(t)
	tr.do("restore", filepath.Join(tr.process.Dir, "all.zip"))
	tr.env = []string{"INQUEST_ENCRYPTION_KEY=" + releaseKey}
	tr.do("admin rekey")

	noJSON := []string{"export", "watch", "mcp", "worker", "audio"}
	for _, cmd := range commands() {
		path := cmd.CommandPath()
		if !cmd.HasSubCommands() && cmd.Root().Name() == "inquest" && cmd.Parent().Name() != "completion" && !tr.shapes[path] && !slices.Contains(noJSON, cmd.Name()) {
			t.Errorf("the tour leaves out %s", path)
		}
	}
	tr.shapes.keep(t, "json")
}
