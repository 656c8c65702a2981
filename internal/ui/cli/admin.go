package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

func adminCommand(c *console.Console) *cobra.Command {
	return group("admin", "Manage orgs, projects, members and credentials",
		setupCommand(c), orgsCommand(c), projectsCommand(c), membersCommand(c), tokensCommand(c), agentsCommand(c), repositoriesCommand(c), aiPolicyCommand(c), rekeyCommand(c),
		pagedCommand(c, "admin audit", "List changes of access, and what agents have asked for", (*client.Client).OrgAudit, drawAudit))
}

func setupCommand(c *console.Console) *cobra.Command {
	var admin string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Turn authentication on, with an org, a project and their first tokens",
		Long: `Turn authentication on, with an org, a project and their first tokens. It works on the
database itself, so it is also the way back in when every token is lost.

Results that are already stored are in the org "default": to keep to them, leave out --org.`,
		Example: "  inquest admin setup --org acme --project shop --admin github:octocat",
		Args:    cobra.NoArgs,
		PreRunE: onDatabase(c),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withApp(cmd.Context(), appConfig(c), func(a *app.App) error {
				made, err := a.SetUp(cmd.Context(), c.Actor(), access.OrgRequest{Name: cmp.Or(c.Org, flake.DefaultOrg), Project: c.Project, Admin: admin})
				if err != nil {
					return err
				}
				c.Secret = true
				return c.Show(made, func(p *console.Page) { drawNewOrg(p, made) })
			})
		},
	}
	bindFirstAdmin(cmd, &admin)
	return cmd
}

func bindFirstAdmin(cmd *cobra.Command, admin *string) {
	cmd.Flags().StringVar(admin, "admin", "", "a first `member`, who can sign in: github:LOGIN, an email address or oidc:SUBJECT")
}

func drawNewOrg(p *console.Page, org access.NewOrg) {
	p.Line(0, console.Plain.Sprintf("The org %s has the project %s, and callers need a credential.", org.Name, org.Project))
	drawNewToken(p, org.AdminToken)
	drawNewToken(p, org.UploadToken)
	if org.Name != flake.DefaultOrg {
		p.Line(0, console.Plain.Text("A command without --server is in this org only with --org, or "), console.Name.Text("INQUEST_ORG="+org.Name))
	}
}

func orgsCommand(c *console.Console) *cobra.Command {
	var admin string
	create := adder(c, client.Orgs, &cobra.Command{Use: "create NAME", Short: "Create an org, with a project and its first tokens", Example: "  inquest admin orgs create labs --project api --admin lead@example.com"},
		func(name string) (access.OrgRequest, error) {
			c.Secret = true
			return access.OrgRequest{Name: name, Project: c.Project, Admin: admin}, nil
		}, drawNewOrg)
	bindFirstAdmin(create, &admin)
	return group("orgs", "List or create orgs, as an operator", create, lister(c, client.Orgs, "orgs", []string{"Org"}, nameRow))
}

func nameRow(n access.Named) []string { return []string{n.Name} }

func projectsCommand(c *console.Console) *cobra.Command {
	create := adder(c, client.Projects, &cobra.Command{Use: "create NAME", Short: "Create a project", Example: "  inquest admin projects create shop"},
		func(name string) (access.Named, error) { return access.Named{Name: name}, nil },
		func(p *console.Page, n access.Named) {
			p.Line(0, console.Plain.Sprintf("The project %s is ready.", n.Name))
		})
	return group("projects", "List or create the org's projects", create, lister(c, client.Projects, "projects", []string{"Project"}, nameRow))
}

func membersCommand(c *console.Console) *cobra.Command {
	var role string
	add := adder(c, client.Members, &cobra.Command{
		Use: "add NAME --role ROLE", Short: "Add a member, or change their role", Long: "Add a member, or change their role. NAME is github:LOGIN, an email address or oidc:SUBJECT.",
		Example: "  inquest admin members add github:octocat --role developer",
	},
		func(name string) (access.Member, error) {
			return access.Member{Name: name, Role: access.Role(role)}, nil
		},
		func(p *console.Page, m access.Member) {
			p.Line(0, console.Name.Text(m.Name), console.Plain.Sprintf(" has the role %s.", m.Role))
		})
	add.Flags().StringVar(&role, "role", "", "viewer, developer or admin")
	console.Offer(add, "role", "viewer", "developer", "admin")
	_ = add.MarkFlagRequired("role") // it exists
	return group("members", "List, add or remove the people of the org", add,
		remover(c, client.Members, "remove NAME", "Remove a member, with their tokens and their agents' bindings", "members remove github:octocat", "Removed "),
		lister(c, client.Members, "members", []string{"Member", "Role", "Signs in as"}, func(m access.Member) []string {
			return []string{m.Name, string(m.Role), cmp.Or(m.Identity, "(not signed in yet)")}
		}))
}

func whoAmICommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "whoami",
		Short:   "Show whom the server takes you for, and what you may do",
		Example: "  INQUEST_TOKEN=… inquest whoami --server https://inquest.example.com",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (access.Caller, error) { return api.WhoAmI(cmd.Context()) }, func(p *console.Page, me access.Caller) {
				p.Line(0, console.Name.Text(me.Name), console.Plain.Sprintf(" in org %s, on %s, with the scopes: %s", me.Org, cmp.Or(me.Project, "every project"), me.Scopes))
			})
		},
	}
}
