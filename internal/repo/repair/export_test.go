package repair

// Likeliest is the cause that a test would be diagnosed with, given its own sites
// and, for a victim, its polluter's.
func Likeliest(own, polluter []Site) string {
	sites := byState(own, polluter)
	if polluter == nil {
		sites = byChance(own)
	}
	for _, d := range group(sites) {
		return d.Cause + " " + d.Lines[0].What
	}
	return ""
}
