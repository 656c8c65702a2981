package web

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// action is what a form does, and what its page then says.
type action struct {
	do   func(context.Context, *form) error
	done string
}

var actions = map[string]action{
	"investigate":    {investigate, ""},
	"cancel":         {cancel, "Asked the investigation to stop."},
	"add-ruling":     {addRuling, "Recorded. A ruling holds from the next decision on."},
	"undo-ruling":    {undoRuling, "Undid the ruling."},
	"quarantine":     {addToQuarantine, "The test is in quarantine."},
	"release":        {release, "The test is out of quarantine."},
	"sync":           {syncQuarantine, "The quarantine is in line with the verdicts. The audit log has any changes."},
	"rule":           {rule, "The review has ended."},
	"policy":         {setPolicy, "Saved the project's policy."},
	"ai-policy":      {setAIPolicy, "Saved the AI policy."},
	"create-project": {createProject, ""},
	"create-token":   {createToken, ""},
	"revoke-token":   {removal(client.Tokens.Remove), "Revoked the token."},
	"set-member":     {setMember, "Saved the member."},
	"remove-member":  {removal(client.Members.Remove), "Removed the member, with their tokens and agents."},
	"bind-agent":     {bindAgent, "Bound the agent."},
	"unbind-agent":   {removal(client.Agents.Remove), "Unbound the agent."},
}

const day = 24 * time.Hour

func investigate(ctx context.Context, f *form) error {
	inv, err := f.client.StartInvestigation(ctx, investigation.InvestigationRequest{Subject: investigation.Subject{Run: f.Get("run"), Test: f.Get("test")}, Again: f.Has("again")})
	f.next = f.linkTo("investigations", inv.ID)
	return err
}

func cancel(ctx context.Context, f *form) error {
	_, err := f.client.StartCancelling(ctx, f.Get("key"))
	return err
}

// addRuling takes for its key an incident's number, a test's id, or nothing.
func addRuling(ctx context.Context, f *form) error {
	req := investigation.RulingOnIncident{Kind: flake.RulingKind(f.Get("kind")), Reason: f.text("reason")}
	if _, isTest := flake.ParseTestID(f.Get("key")); isTest {
		req.Test = f.Get("key")
	} else {
		req.Incident, _ = strconv.Atoi(f.Get("key")) // with none, it is on the whole
	}
	_, err := f.client.AddRuling(ctx, f.id(), req)
	return err
}

func undoRuling(ctx context.Context, f *form) error {
	_, err := f.client.UndoRuling(ctx, f.Get("key"), f.text("reason"))
	return err
}

func addToQuarantine(ctx context.Context, f *form) error {
	expiry, err := f.after("days", day)
	if err == nil {
		_, err = f.client.AddToQuarantine(ctx, settings.QuarantineRequest{Test: f.text("test"), Reason: f.text("reason"), ExpiresAt: expiry, OnlyNew: !f.Has("replace")})
	}
	return err
}

func release(ctx context.Context, f *form) error {
	_, err := f.client.Release(ctx, settings.ReleaseRequest{Test: f.Get("key"), Reason: f.text("reason")})
	return err
}

func syncQuarantine(ctx context.Context, f *form) error {
	_, err := f.client.SyncQuarantine(ctx, false)
	return err
}

func rule(ctx context.Context, f *form) error {
	_, err := f.client.Rule(ctx, f.Get("key"), audit.RulingRequest{Approved: f.Has("approve"), Reason: f.text("reason")})
	return err
}

func setPolicy(ctx context.Context, f *form) error {
	budget, err := strconv.ParseFloat(f.text("budget"), 64)
	if err != nil || !(budget >= 0 && budget <= 100) {
		return flake.Errorf(flake.ErrInvalid, "the flake budget is %q: give a percentage of runs from 0 to 100, such as 2.5", f.text("budget"))
	}
	_, err = f.client.ChangePolicy(ctx, f.text("reason"), f.Has("force"), func(policy *settings.Policy) error {
		if err := settings.CheckETag(*policy, f.Get("etag")); err != nil {
			return err
		}
		policy.DefaultBranch, policy.NeverExcuse, policy.FlakeBudget = f.text("default_branch"), f.lines("never_excuse"), budget
		policy.NewFlakes = cmp.Or(flake.NewFlakes(f.Get("new_flakes")), policy.NewFlakes)
		return nil
	})
	return err
}

func setAIPolicy(ctx context.Context, f *form) error {
	_, err := f.client.ChangeAIPolicy(ctx, f.text("reason"), func(policy *settings.AIPolicy) (err error) {
		if err := settings.CheckETag(*policy, f.Get("etag")); err != nil {
			return err
		}
		policy.Enabled, policy.Providers, policy.FailureText, policy.BrowseHosts = f.Has("enabled"), f.Values["provider"], f.Values["failure_text"], f.lines("hosts")
		policy.DailySearches, err = f.count("searches")
		return err
	})
	return err
}

func createProject(ctx context.Context, f *form) error {
	f.client.Org = f.Get("key")
	project, err := client.Projects.Add(ctx, f.client, access.Named{Name: f.text("name")})
	f.next = projectPath(f.client.Org, project.Name)
	return err
}

func createToken(ctx context.Context, f *form) error {
	expiry, err := f.after("days", day)
	if err != nil {
		return err
	}
	token, err := client.Tokens.Add(ctx, f.client, access.TokenRequest{Name: f.text("name"), Scopes: f.scopes(), Project: f.Get("project"), Member: f.text("member"), ExpiresAt: expiry})
	if err == nil {
		f.NewToken = &token
	}
	return err
}

func setMember(ctx context.Context, f *form) error {
	_, err := client.Members.Add(ctx, f.client, access.Member{Name: f.text("name"), Role: access.Role(f.Get("role"))})
	return err
}

func bindAgent(ctx context.Context, f *form) error {
	expiry, err := f.after("hours", time.Hour)
	if err == nil {
		_, err = client.Agents.Add(ctx, f.client, access.Binding{Agent: f.text("agent"), Member: f.text("member"), Subject: f.text("subject"), Scopes: f.scopes(), ExpiresAt: expiry})
	}
	return err
}

func removal(remove func(context.Context, *client.Client, string) error) func(context.Context, *form) error {
	return func(ctx context.Context, f *form) error { return remove(ctx, f.client, f.Get("key")) }
}
