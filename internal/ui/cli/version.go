package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

type version struct {
	Version string `json:"version"`
	Rules   string `json:"rules"`
	Go      string `json:"go"`
}

func versionCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the versions of Inquest and of its rules",
		Example: "  inquest version --format json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v := version{Version: console.Version(), Rules: rules.Version, Go: runtime.Version()}
			return c.Show(v, func(p *console.Page) {
				p.Line(0, console.Plain.Sprintf("inquest %s (%s, %s)", v.Version, v.Rules, v.Go))
			})
		},
	}
}
