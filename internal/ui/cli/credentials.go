package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// grantFlags are what tokens and bindings are both given.
type grantFlags struct {
	scopes          []string
	member, expires string
}

func (g *grantFlags) bind(cmd *cobra.Command, member, expires string, scopes access.Scopes) {
	names := strings.Fields(scopes.String())
	cmd.Flags().StringSliceVar(&g.scopes, "scopes", []string{string(access.ScopeRead)}, "some `scopes` of "+strings.Join(names, ","))
	console.Offer(cmd, "scopes", names...)
	cmd.Flags().StringVar(&g.member, "member", "", member)
	cmd.Flags().StringVar(&g.expires, "expires", expires, "`when` it ends: a date, or hours, days or weeks")
}

func (g *grantFlags) read() (access.Scopes, time.Time, error) {
	expiry, err := parseExpiry(g.expires, time.Now())
	return access.ParseScopes(strings.ToLower(strings.Join(g.scopes, " "))), expiry, err
}

func tokensCommand(c *console.Console) *cobra.Command {
	var given grantFlags
	create := &cobra.Command{
		Use: "create NAME", Short: "Make a token, and show it once", Long: "Make a token, and show it once. With --project it can see only that project.",
		Example: "  inquest admin tokens create ci --scopes upload --project shop --expires 52w\n  inquest admin tokens create laptop --scopes investigate --member github:octocat",
	}
	adder(c, client.Tokens, create, func(name string) (req access.TokenRequest, err error) {
		c.Secret = true
		if req = (access.TokenRequest{Name: name, Member: given.member}); create.Flags().Changed("project") {
			req.Project = c.Project
		}
		req.Scopes, req.ExpiresAt, err = given.read()
		return req, err
	}, drawNewToken)
	given.bind(create, "the `member` whose it is; without one, it is a service's", "90d", access.AllScopes())
	return group("tokens", "List, make or revoke tokens", create,
		remover(c, client.Tokens, "revoke ID", "End a token", "tokens revoke tok-k3v7q2m4x5zt", "Revoked "),
		lister(c, client.Tokens, "tokens", []string{"ID", "Name", "Scopes", "Project", "Member", "Ends"}, func(t access.Token) []string {
			ends := flake.FormatTime(t.ExpiresAt)
			if t.Revoked {
				ends = "revoked"
			} else if t.ExpiresAt.Before(time.Now()) {
				ends = "expired"
			}
			return []string{t.ID, t.Name, t.Scopes.String(), cmp.Or(t.Project, "(all)"), cmp.Or(t.Member, "(none)"), ends}
		}))
}

func drawNewToken(p *console.Page, t access.NewToken) {
	p.Line(0, console.Plain.Sprintf("The token %s (%s) has the scopes %s, on %s, until %s. It is not shown again:",
		t.Name, t.ID, t.Scopes, cmp.Or(t.Project, "every project"), flake.FormatTime(t.ExpiresAt)))
	p.Line(1, console.Name.Text("INQUEST_TOKEN="+t.Secret))
}

func agentsCommand(c *console.Console) *cobra.Command {
	var given grantFlags
	var subject string
	bind := adder(c, client.Agents, &cobra.Command{
		Use: "bind AGENT", Short: "Let an agent act for a member, for up to 8 hours",
		Long:    "Let an agent act for a member, for up to 8 hours. AGENT is the act.sub of its Auth0 tokens.",
		Example: "  inquest admin agents bind triage-bot --member github:octocat --subject 'auth0|123' --scopes investigate",
	}, func(agent string) (b access.Binding, err error) {
		b = access.Binding{Agent: agent, Member: given.member, Subject: subject}
		b.Scopes, b.ExpiresAt, err = given.read()
		return b, err
	}, func(p *console.Page, b access.Binding) {
		p.Line(0, console.Name.Text(b.Agent), console.Plain.Sprintf(" acts for %s with the scopes %s, until %s (%s).", b.Member, b.Scopes, flake.FormatTime(b.ExpiresAt), b.ID))
	})
	given.bind(bind, "the `member` whom it acts for", "8h", access.Scopes{access.ScopeUpload, access.ScopeRead, access.ScopeInvestigate})
	_ = bind.MarkFlagRequired("member") // it exists
	bind.Flags().StringVar(&subject, "subject", "", "the member's user `id` at Auth0, unless they sign in there")
	return group("agents", "List, bind or unbind agents", bind,
		remover(c, client.Agents, "unbind ID", "End a binding", "agents unbind bnd-k3v7q2m4x5zt", "Unbound "),
		lister(c, client.Agents, "agents", []string{"ID", "Agent", "Member", "Subject", "Scopes", "Ends"}, func(b access.Binding) []string {
			return []string{b.ID, b.Agent, b.Member, b.Subject, b.Scopes.String(), flake.FormatTime(b.ExpiresAt)}
		}))
}

func repositoriesCommand(c *console.Console) *cobra.Command {
	allow := adder(c, client.Repositories, &cobra.Command{
		Use: "allow ID", Short: "Let a repository's GitHub Actions jobs upload to the project with no secret",
		Example: `  inquest admin repositories allow "$(gh api repos/acme/shop --jq .id)" --project shop`,
	},
		func(id string) (access.Repository, error) { return access.Repository{ID: id}, nil },
		func(p *console.Page, r access.Repository) {
			p.Line(0, console.Plain.Sprintf("Jobs of repository %s with `id-token: write` can upload to %s.", r.ID, r.Project))
		})
	return group("repositories", "List, allow or remove the repositories that need no secret", allow,
		remover(c, client.Repositories, "remove ID", "Stop a repository's jobs from uploading", "repositories remove 1296269 --project shop", "Removed "),
		lister(c, client.Repositories, "repositories", []string{"Repository", "Project"}, func(r access.Repository) []string { return []string{r.ID, r.Project} }))
}
