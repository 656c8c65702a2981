// Package browse fetches single pages, through Browserbase or by plain HTTPS. A
// page's address comes from a search, so it is trusted with nothing.
package browse

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// largestPage bounds a capture, as Browserbase does.
const largestPage = 1 << 20

// Allowed reports whether an address is plain https on exactly one of some hosts.
func Allowed(address string, hosts []string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "https" && u.User == nil && slices.Contains(hosts, strings.ToLower(u.Host)) && settings.IsPublicHost(u.Host)
}

func refused(what string) *provider.Error {
	return &provider.Error{Reason: investigation.PageRefused, What: what}
}

// publicDialer checks each address as it is about to connect, after the name is
// resolved, so a name cannot be made to point elsewhere in between.
func publicDialer() *net.Dialer {
	return &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
			return refused("will not connect to an address that is not public")
		}
		return nil
	}}
}

// isPublic goes by IANA's registries of special addresses. In IPv6 only global
// unicast is public, less the ranges that wrap an IPv4 address.
func isPublic(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(address) })
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	special    = prefixes(
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host, which is public only in looks
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	)
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}
