package github

import (
	"net/http"
	"net/url"
	"strings"
)

// followMoves repeats a request at the address to which a repository has moved. The http
// package's own redirects will not do, as they turn a write into a GET after a 301.
type followMoves struct{}

func (followMoves) RoundTrip(request *http.Request) (*http.Response, error) {
	const mostMoves = 3
	for moves := 0; ; moves++ {
		reply, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		address := movedTo(reply)
		if address == nil || moves == mostMoves || request.Body != nil && request.GetBody == nil {
			return reply, nil
		}
		_ = reply.Body.Close() // it only repeats the address
		request = request.Clone(request.Context())
		if request.URL = address; request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// movedTo returns where a reply sends its request, if the token may go there: to the same scheme,
// host and port. A 302 is no move. It gives the address of a download, which must not see the token.
func movedTo(reply *http.Response) *url.URL {
	if reply.StatusCode != http.StatusMovedPermanently && reply.StatusCode != http.StatusTemporaryRedirect {
		return nil
	}
	from := reply.Request.URL
	if to, err := reply.Location(); err == nil && to.Scheme == from.Scheme && strings.EqualFold(to.Host, from.Host) {
		return to
	}
	return nil
}
