package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// mcpAgent is the SDK's client.
type mcpAgent struct {
	testing.TB
	*mcp.ClientSession
}

func connectAgent(t testing.TB, transport mcp.Transport) mcpAgent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	return mcpAgent{t, session}
}

func (a mcpAgent) call(tool, arguments, want string) (reply struct{ ID string }) {
	a.Helper()
	result, err := a.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.Fatalf("%s: %v", tool, err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if !strings.Contains(text, want) {
		a.Errorf("%s %s: got %s, want %s", tool, arguments, text, want)
	}
	_ = json.Unmarshal([]byte(text), &reply) // an error has no id
	return reply
}

// leave demands a clean exit of a server on stdio.
func (a mcpAgent) leave() {
	a.Helper()
	if err := a.Close(); err != nil {
		a.Error(err)
	}
}

const completed = `"status":"completed"`

func TestMCPOnADataFolder(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	a := connectAgent(t, &mcp.CommandTransport{Command: f.command("mcp")})
	defer a.leave()
	a.call("list_flakes", `{}`, "check --data")

	f.ingestRedRun("1", "linux")
	a.call("judge_run", `{"run":"1"}`, `"reason":"recovered"`)
	started := a.call("investigate", `{"run":"1","no_wait":true}`, `"id":"`)
	a.call("await_investigation", `{"id":"`+started.ID+`"}`, completed)
	a.call("investigate", `{"test":"adds"}`, completed)

	// The agent is still connected, and keeps no other command from Temporal.
	if inv := result[investigation.Investigation](f, f.command("investigate", "1", "--again")); inv.Previous != started.ID {
		t.Errorf("got %+v", inv.InvestigationSummary)
	}
}

func TestMCPOnAServer(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.ingestRedRun("1", "linux")
	s := f.serve(never)
	overHTTP := connectAgent(t, &mcp.StreamableClientTransport{Endpoint: s.API + "/mcp"})
	inv := overHTTP.call("investigate", `{"run":"1"}`, completed)
	overHTTP.leave()

	result[access.NewOrg](f, f.command("admin", "setup"))
	reader := result[access.NewToken](f, f.command("admin", "tokens", "create", "agent", "--scopes", "read"))
	cmd := exec.CommandContext(t.Context(), "inquest", "mcp", "--server", s.API)
	cmd.Env = append(slices.Clone(f.env), "INQUEST_TOKEN="+reader.Secret)
	overStdio := connectAgent(t, &mcp.CommandTransport{Command: cmd})
	defer overStdio.leave()
	overStdio.call("await_investigation", `{"id":"`+inv.ID+`"}`, `"verdict":"flaky"`)
	overStdio.call("investigate", `{"test":"adds"}`, "needs the scope investigate")
}
