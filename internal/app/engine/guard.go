package engine

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"strings"
	"time"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
)

// Admit says whether a caller with a bearer token, or with none, may use the engine. Its error says why not.
type Admit func(ctx context.Context, token string) error

// guard stands before the port that clients use. Loopback is open to every user of the machine.
type guard struct {
	secret string
	admit  Admit
}

// GetClaims only carries the token to Authorize, which has a context.
func (guard) GetClaims(info *authorization.AuthInfo) (*authorization.Claims, error) {
	return &authorization.Claims{Extensions: strings.TrimPrefix(info.AuthToken, "Bearer ")}, nil
}

func (g guard) Authorize(ctx context.Context, claims *authorization.Claims, target *authorization.CallTarget) (authorization.Result, error) {
	if claims == nil {
		claims = new(authorization.Claims)
	}
	token, _ := claims.Extensions.(string)
	// Only the server's own services get a system role, by their certificate.
	if claims.System == authorization.RoleAdmin || authorization.IsHealthCheckAPI(target.APIName) || subtle.ConstantTimeCompare([]byte(token), []byte(g.secret)) == 1 {
		return authorization.Result{Decision: authorization.DecisionAllow}, nil
	}
	if err := g.admit(ctx, token); err != nil {
		return authorization.Result{Decision: authorization.DecisionDeny, Reason: err.Error()}, nil
	}
	return authorization.Result{Decision: authorization.DecisionAllow}, nil
}

// internodeTLS closes the services' own ports, which check no token, to all who lack a certificate that lives only in this process.
func internodeTLS() (config.GroupTLS, error) {
	const name = "inquest.invalid"
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return config.GroupTLS{}, err
	}
	template := &x509.Certificate{
		DNSNames: []string{name}, NotAfter: time.Now().AddDate(100, 0, 0), IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	signed, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	encode := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	certificate := encode("CERTIFICATE", signed)
	return config.GroupTLS{
		Server: config.ServerTLS{CertData: certificate, KeyData: encode("PRIVATE KEY", key), ClientCAData: []string{certificate}, RequireClientAuth: true},
		Client: config.ClientTLS{ServerName: name, RootCAData: []string{certificate}},
	}, errors.Join(certErr, keyErr)
}
