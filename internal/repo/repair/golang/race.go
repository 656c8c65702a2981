package golang

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

var (
	raceAccess = lazy.Compile(`(?m)^(?:Previous )?(?i:(?:atomic )?(read|write)) at 0x.*\n((?: .*\n)+)`)
	stackLine  = lazy.Compile(`(?m)^\s+(.+\.go):(\d+)`)
)

// raceSites returns, for each access of the first race, its innermost line and its
// outermost that are the project's own.
func (r *Runner) raceSites(output string) (sites []repair.Site) {
	for _, access := range raceAccess.FindAllStringSubmatch(output, 2) {
		frames := slices.DeleteFunc(stackLine.FindAllStringSubmatch(access[2], -1), func(frame []string) bool { return !filepath.IsLocal(r.relative(frame[1])) })
		for i, frame := range frames {
			line, _ := strconv.Atoi(frame[2]) // it is digits
			if i == 0 || i == len(frames)-1 {
				sites = append(sites, repair.Site{Cause: repair.DataRace, File: r.relative(frame[1]), Line: line, Depth: -1, What: "leads to the racing " + strings.ToLower(access[1])})
			}
		}
	}
	return sites
}
