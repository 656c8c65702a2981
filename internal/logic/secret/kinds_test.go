package secret_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// randomSecrets are seeded, and each has a letter and a digit.
func randomSecrets() (secrets []string) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		text := make([]byte, 14+random.IntN(30))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		secrets = append(secrets, string(text)+"7q")
	}
	return secrets
}

// wantMasked demands that a mask hide what @@ stands for, and change no text without one.
func wantMasked(t *testing.T, mask func(string) string, text string) {
	t.Helper()
	for _, s := range randomSecrets() {
		filled := strings.ReplaceAll(text, "@@", s)
		got := mask(filled)
		if filled == text && got != text || strings.Contains(got, s[:8]) || strings.Contains(got, s[len(s)-8:]) || mask(got) != got {
			t.Errorf("%q\n got %q\nthen %q", filled, got, mask(got))
			return
		}
	}
}

func eachLine(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Skip(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestEachKindOfSecretIsMaskedAndOrdinaryTextIsNot(t *testing.T) {
	for _, line := range eachLine(t, "testdata/output.txt") {
		wantMasked(t, secret.Mask, strings.ReplaceAll(line, "␊", "\n"))
	}
}

func TestTheSharedShapes(t *testing.T) {
	for _, row := range eachLine(t, "../../../../shared/secrets.tsv")[1:] {
		in, text, _ := strings.Cut(row, "\t")
		wantMasked(t, map[string]func(string) string{"message": secret.Mask, "name": secret.MaskName}[in], text)
	}
}

func TestAWeakPasswordIsMaskedWhereItCannotBeCode(t *testing.T) {
	for _, text := range []string{
		"DB_PASS=swordfish", "password: swordfish", "password = swordfish", "{User:ann Password:swordfish Port:1}", "Config(password=swordfish, port=1)",
		"('x-api-key', 'swordfish')", "Authorization: Custom swordfish", "docker login -p swordfish", "DB_PASSWORD=a(b)swordfish", "STRIPE_KEY=swordfish",
	} {
		if got := secret.Mask(text); strings.Contains(got, "swordfish") {
			t.Errorf("got %q", got)
		}
	}
}

func TestAVendorsTokenIsKnownByItsShape(t *testing.T) {
	const digits = "3f9a0c71d5e24b86"
	for _, token := range []string{"dop_v1_" + strings.Repeat(digits, 4), "shpat_" + digits + digits, "lin_api_" + digits + digits + "Zy8Xw7Vu"} {
		if got := secret.Mask("expected '" + token + "'."); got != "expected '[masked]'." {
			t.Errorf("got %q", got)
		}
	}
}

func TestNamesThatDifferOnlyInASecretStayDifferent(t *testing.T) {
	for _, name := range []string{"test_open[redis://ci:@@@cache]", "logs in with password=@@", "TestPush/ghs_@@", "test_call[Bearer @@]"} {
		wantMasked(t, secret.MaskName, name)
		if secrets := randomSecrets(); secret.MaskName(strings.ReplaceAll(name, "@@", secrets[0])) == secret.MaskName(strings.ReplaceAll(name, "@@", secrets[1])) {
			t.Errorf("two of %q have become one", name)
		}
	}
	for _, name := range []string{"test_parse[token=abc]", "rejects password: 'short'", "test_api_key[key0]"} {
		wantMasked(t, secret.MaskName, name)
	}
}

func TestCodeAndReasonsLoseOnlyRealCredentials(t *testing.T) {
	for _, text := range []string{
		`+    token = "abc"`, `-    password = "test"`, `+    login(user, password=PASSWORD)`, "the token: expired until Monday",
		`+    url = f"postgres://app:{password}@db"`, `+    api_key = "@@"`, "see https://ci:@@@builds/1",
	} {
		wantMasked(t, secret.MaskCredentials, text)
	}
}

func TestAJobsOwnSecretsAreMaskedEvenBare(t *testing.T) {
	const key = "k7/Qx+Lm2\"pZr9Tw4Vn8Bs1"
	values := secret.ValuesOf([]string{"STRIPE_KEY=" + key, "DATABASE_URL=postgres://app:t0ps3cret@db", "DB_PASSWORD=postgres", "TOKEN_FILE=/run/t1", "GITHUB_SHA=abc1234", "DB=Server=db;Password=In51de;Port=1"})
	for text, want := range map[string]string{
		"assert '" + key + "' == 'a'":         "assert '[masked]' == 'a'",
		"?k=k7%2FQx%2BLm2%22pZr9Tw4Vn8Bs1":    "?k=[masked]",
		`got "k7/Qx+Lm2\"pZr9Tw4Vn8Bs1"`:      `got "[masked]"`,
		"'k7/Qx+Lm2...r9Tw4Vn8Bs1' t0ps3cret": "'[masked]' [masked]",
		"k7\\/Qx+Lm2\"pZr9Tw4Vn8Bs1 In51de":   "[masked] [masked]",
		"postgres at /run/t1, commit abc1234": "postgres at /run/t1, commit abc1234",
	} {
		if got := secret.Mask(values.Mask(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMaskingKeepsWhatAPolicyNames(t *testing.T) {
	if got := secret.ValuesOf([]string{"DB_PASSWORD=test_password"}).MaskName("test_password_reset"); got != "test_password_reset" {
		t.Errorf("got %q", got)
	}
	for pattern, want := range map[string]string{"login[password=expir*": "login[password=expir*", "open[db://app:a8Xk2@h/*": "open[db://app:*@h/*"} {
		if got := secret.MaskPattern(pattern); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnyPiecesOfKnownTextCanBeMasked(t *testing.T) {
	random, lines := rand.New(rand.NewPCG(3, 4)), eachLine(t, "testdata/output.txt")
	piece := func() string {
		line := strings.NewReplacer("@@", "Xk3p9Lm2Qw7zT4aB", "␊", "\n").Replace(lines[random.IntN(len(lines))])
		from := random.IntN(len(line)) * random.IntN(2)
		return line[from : from+random.IntN(len(line)-from+1)]
	}
	for range 20_000 {
		if text := piece() + piece() + piece(); secret.Mask(text) != text && !strings.Contains(secret.Mask(text), secret.Masked) {
			t.Errorf("%q became %q", text, secret.Mask(text))
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add(`password="a\`)
	f.Add("Authorization: [(b'")
	f.Fuzz(func(t *testing.T, text string) {
		if got := secret.Mask(text); got != text && !strings.Contains(got, secret.Masked) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

// BenchmarkMask has a line that names a secret again and again, beside a stack trace of the same size.
func BenchmarkMask(b *testing.B) {
	for name, line := range map[string]string{
		"trace": "\tat org.junit.platform.engine.support.NodeTestTask.executeRecursively(NodeTestTask.java:151)\n",
		"names": "token: a(b) <password>auth='", "words": "token=f(x);", "headers": "Authorization: Basic abc123def9 ",
		"keys": "-----BEGIN PRIVATE" + " KEY----- a -----END PRIVATE KEY-----",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(line, 1<<20/len(line))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secret.Mask(text)
			}
		})
	}
}

func TestAMaskEndsWithItsSecret(t *testing.T) {
	for text, want := range map[string]string{
		"DB_PASSWORD=hunter22x,status=503":            "DB_PASSWORD=[masked],status=503",
		"Cookie: sid=abc123; a=b failed with 503 now": "Cookie: sid=[masked] failed with 503 now",
	} {
		if got := secret.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATypedPasswordIsMaskedWhole(t *testing.T) {
	for _, typed := range []string{`"it's-mine"`, `'say "yes"'`, `'a\\b\'c'`} {
		if got, want := secret.Mask("password.fill("+typed+")"), "password.fill("+typed[:1]+secret.Masked+typed[:1]+")"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
