package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func migrateCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database and the Temporal namespace up to this version",
		Long: `Bring the database's schema up to this version, encrypt it if it has been given its
first key, and register the search attributes with any Temporal cluster. Run it before
each release starts. It is safe to repeat.`,
		Example: "  INQUEST_DATABASE_URL=postgres://… TEMPORAL_ADDRESS=temporal:7233 inquest migrate",
		Args:    cobra.NoArgs,
		PreRunE: onDatabase(c),
		RunE: func(cmd *cobra.Command, _ []string) error {
			config := appConfig(c)
			config.Migrate = true
			return withApp(cmd.Context(), config, func(a *app.App) error {
				namespace, err := a.Migrate(cmd.Context())
				if err != nil {
					return err
				}
				return c.Show(struct {
					Namespace string `json:"namespace,omitempty"`
				}{namespace}, func(p *console.Page) {
					p.Line(0, console.Plain.Sprintf("The database in %s is up to date.", config.Database()))
					if c.Getenv("INQUEST_ENCRYPTION_KEY") != "" {
						p.Line(0, console.Plain.Text("It is encrypted: every process needs INQUEST_ENCRYPTION_KEY."))
					}
					if namespace != "" {
						p.Line(0, console.Plain.Sprintf("Temporal's namespace %s has the search attributes.", namespace))
					} else if c.Getenv("INQUEST_DATABASE_URL")+c.Getenv("TEMPORAL_ADDRESS") != "" {
						p.Line(0, console.Plain.Text("No Temporal cluster was set up: that takes both INQUEST_DATABASE_URL and TEMPORAL_ADDRESS."))
					}
				})
			})
		},
	}
}

func rekeyCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "rekey",
		Short: "Encrypt everything with the first key of INQUEST_ENCRYPTION_KEY",
		Long: `Encrypt everything with the first key of INQUEST_ENCRYPTION_KEY, so that the others can
be dropped. Give every running process that list first. It is safe to stop and repeat.`,
		Example: `  INQUEST_ENCRYPTION_KEY="$NEW,$OLD" inquest admin rekey`,
		Args:    cobra.NoArgs,
		PreRunE: onDatabase(c),
		RunE: func(cmd *cobra.Command, _ []string) error {
			config := appConfig(c)
			if err := config.NeedData("encrypt"); err != nil {
				return err
			}
			return withApp(cmd.Context(), config, func(a *app.App) error {
				values, err := a.Rekey(cmd.Context())
				if err != nil {
					return err
				}
				return c.Show(struct {
					Values int `json:"values"`
				}{values}, func(p *console.Page) {
					p.Line(0, console.Plain.Sprintf("Encrypted %s in %s again. All are now under the first key; keep the others for older backups.", flake.Plural(values, "value"), config.Database()))
				})
			})
		},
	}
}

func backupCommand(c *console.Console) *cobra.Command {
	return copyCommand(c, app.Backup, "Backed up %s to ", &cobra.Command{
		Use:   "backup FILE",
		Short: "Write every org's data to a new file",
		Long: `Write every org's data, as it is at one moment, to a new file. Servers may keep running.
What is encrypted stays so: keep the key too.`,
		Example: "  inquest backup inquest.zip",
	})
}

func restoreCommand(c *console.Console) *cobra.Command {
	return copyCommand(c, app.Restore, "Restored %s from ", &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill a new data folder or an empty PostgreSQL database from a backup",
		Long: `Fill a new data folder or an empty PostgreSQL database from a backup, of either kind and of
this version or an older one. It is done whole or not at all. Start servers afterwards.`,
		Example: "  INQUEST_DATABASE_URL=postgres://… inquest restore inquest.zip",
	})
}

func copyCommand(c *console.Console, carry func(context.Context, app.Config, string) (app.Copied, error), done string, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.PreRunE = oneArgument("the backup's file"), onDatabase(c)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "-" {
			return fmt.Errorf("`%s` cannot use a pipe: name a file", cmd.CommandPath())
		}
		copied, err := carry(cmd.Context(), appConfig(c), args[0])
		if err != nil {
			return err
		}
		what := flake.Plural(copied.Rows, "row")
		if copied.Histories {
			what += " and the workflow histories"
		}
		return c.Show(copied, func(p *console.Page) { p.Line(0, console.Plain.Sprintf(done, what), console.Name.Text(copied.File)) })
	}
	return cmd
}
