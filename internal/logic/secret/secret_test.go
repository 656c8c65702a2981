package secret_test

import (
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/logic/secret"
)

func TestMasksSecretsAndKeepsTheirContext(t *testing.T) {
	// Assembled here, so that no scanner takes this file for a leak.
	random := strings.Repeat("aB3d", 9)
	for _, c := range []struct{ text, want string }{
		{"dial postgres://app:s3cr3t@db:5432/shop", "dial postgres://app:[masked]@db:5432/shop"},
		{"redis://:p@ss@cache/0", "redis://:[masked]@cache/0"},
		{"clone https://" + random + "@host/repo", "clone https://[masked]@host/repo"},
		{"db://app:Zm9v/YmFy@db/x", "db://app:[masked]@db/x"},
		{"expected ghp_" + random, "expected [masked]"},
		{"unknown password=a;b DB_PASS=c", "unknown password=[masked] DB_PASS=[masked]"},
		{"<db><password>x y</password></db>", "<db><password>[masked]</password></db>"},
		{"Uid=sa;Pwd=x1;Port=1", "Uid=sa;Pwd=[masked];Port=1"},
		{"map[X-Api-Key:[x1]]", "map[X-Api-Key:[[masked]]]"},
		{"open root:x1@tcp(db:3306)/shop", "open root:[masked]@tcp(db:3306)/shop"},
		{"curl -s -u admin:x1 localhost", "curl -s -u admin:[masked] localhost"},
		{`secret=b\'x1\'`, `secret=b\'[masked]\'`},
		{"GET /a?api_key=abc123&q=1", "GET /a?api_key=[masked]&q=1"},
		{"GET /a?X-Amz-Signature=" + random + " failed", "GET /a?X-Amz-Signature=[masked] failed"},
		{"Authorization: Basic dXNlcjpwdw==", "Authorization: Basic [masked]"},
		{"{'Authorization': 'Bearer abc'}", "{'Authorization': 'Bearer [masked]'}"},
		{"Cookie: session=abc; theme=dark\nnext", "Cookie: session=[masked]\nnext"},
		{"bad ghp_" + random + ".", "bad [masked]."},
		{"id AKIA" + strings.Repeat("Q7", 8), "id [masked]"},
		{"got sk-" + random, "got [masked]"},
		{"jwt eyJ" + random + "." + random + "." + random, "jwt [masked]"},
		{"AWS_SECRET_ACCESS_KEY=a/b+c d", "AWS_SECRET_ACCESS_KEY=[masked] d"},
		{`{"password": "two words", "user": "ann"}`, `{"password": "[masked]", "user": "ann"}`},
		{`body "{\"token\":\"abc\"}"`, `body "{\"token\":\"[masked]\"}"`},
		{"env['DB_PASSWORD'] = 'x1'", "env['DB_PASSWORD'] = '[masked]'"},
		{"login --password hunter2 --user ann", "login --password [masked] --user ann"},
		{`k = "-----BEGIN PRIVATE` + ` KEY-----\nabc\n-----END PRIVATE KEY-----"`, `k = "-----BEGIN PRIVATE` + ` KEY-----[masked]-----END PRIVATE KEY-----"`},
	} {
		got := secret.Mask(c.text)
		if got != c.want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", c.text, got, c.want)
		}
		if again := secret.Mask(got); again != got {
			t.Errorf("masking %q again gave %q", got, again)
		}
	}
}

func TestLeavesOrdinaryErrorsAlone(t *testing.T) {
	for _, text := range []string{
		"KeyError: 'currency'",
		"SyntaxError: Unexpected token: punc",
		"assert token == 'a'",
		"GET http://localhost:8080/users/@me",
		"task-scheduler-did-not-start-in-time",
		"password=''",
		"PWD=/home/ci",
		"tokenizer.py:12: in split",
	} {
		if got := secret.Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMasksAPrivateKeyThatArrivesLineByLine(t *testing.T) {
	var stream secret.Stream
	var got string
	for _, line := range []string{
		"-----BEGIN RSA PRIVATE" + " KEY-----\n", "    " + strings.Repeat("MIIE", 16) + "\n", "    Zm9v\n",
		"-----END RSA PRIVATE KEY-----\n", "handshake failed\n",
	} {
		got += stream.Mask(line)
	}
	if strings.Contains(got, "MIIE") || strings.Contains(got, "Zm9v") || !strings.HasSuffix(got, "\nhandshake failed\n") {
		t.Errorf("got %q", got)
	}
}
