package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

func testsCommand(c *console.Console) *cobra.Command {
	var req audit.AliasRequest
	alias := &cobra.Command{
		Use:     "alias OLD NEW",
		Short:   "Carry a test's history over a rename",
		Long:    "Carry a test's history over a rename. Both names must have been in a report.",
		Example: "  inquest tests alias shop.cart::test_add shop.basket::test_add",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "" || args[1] == "" {
				return errors.New("give the test's old name and then its new one")
			}
			req.Old, req.New = args[0], args[1]
			if req.Undo && !cmd.Flags().Changed("reason") {
				req.Reason = "not a rename"
			}
			return show(cmd, c, func(api *client.Client) (audit.AuditEntry, error) { return api.Alias(cmd.Context(), req) }, drawChange)
		},
	}
	alias.Flags().StringVar(&req.Reason, "reason", "renamed", "`why`, for the audit log")
	alias.Flags().BoolVar(&req.Undo, "undo", false, "part the two histories again")
	return group("tests", "Mend the record of a test", alias)
}
