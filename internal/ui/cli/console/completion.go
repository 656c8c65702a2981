package console

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Offer has a shell complete a flag with some values.
func Offer(cmd *cobra.Command, flag string, values ...string) {
	complete(cmd, flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func complete(cmd *cobra.Command, flag string, fn cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, fn); err != nil {
		panic(err) // the command has no such flag
	}
}

// addCompletion adds the completion command.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it has just been added
	examples := map[string]string{
		"bash":       "source <(%s completion bash)",
		"zsh":        "source <(%s completion zsh)",
		"fish":       "%s completion fish | source",
		"powershell": "%s completion powershell | Out-String | Invoke-Expression",
	}
	completion.Example = fmt.Sprintf("  "+examples["bash"], root.Name())
	for _, shell := range completion.Commands() {
		shell.Example = fmt.Sprintf("  "+examples[shell.Name()], root.Name())
	}
}

// offerPaths has a shell offer files and folders, only where the help asks for them.
func offerPaths(cmd *cobra.Command) {
	files, folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault), cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	switch arguments, _, _ := strings.Cut(cmd.Use, " --"); {
	case strings.Contains(arguments, "PATH"), strings.Contains(arguments, "FILE"):
		cmd.ValidArgsFunction = files
	case strings.Contains(arguments, "DIR"):
		cmd.ValidArgsFunction = folders
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		switch name, _ := pflag.UnquoteUsage(flag); name {
		case "file":
			complete(cmd, flag.Name, files)
		case "folder", "[PROJECT=]DIR":
			complete(cmd, flag.Name, folders)
		}
	})
	for _, sub := range cmd.Commands() {
		offerPaths(sub)
	}
}
