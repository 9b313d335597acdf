//go:build unix

package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// Nobody is an unprivileged account's user and group.
const Nobody = 65534

// Gitea is a real server on loopback.
type Gitea struct {
	URL string
	// Tokens are by user.
	Tokens map[string]string
	t      testing.TB
	// run runs a command of Gitea's, and returns the last word that it printed.
	run func(args ...string) string
}

const giteaSettings = `[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=%d
ROOT_URL=%s/
OFFLINE_MODE=true
DISABLE_SSH=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
[security]
INSTALL_LOCK=true
PASSWORD_HASH_ALGO=pbkdf2_v1
[cron.update_checker]
ENABLED=false
[picture]
DISABLE_GRAVATAR=true
ENABLE_FEDERATED_AVATAR=false
[actions]
ENABLED=false
`

// StartGitea starts a server that has the users, and stops it after the test. It
// skips the test if there is no Gitea, unless DIGATE_REQUIRE_GITEA is set.
func StartGitea(t testing.TB, users ...string) Gitea {
	t.Helper()
	testkit.SkipIfShort(t)
	program, err := exec.LookPath("gitea")
	if err != nil {
		if _, err := os.Stat(toolPath("bin/gitea")); err != nil && os.Getenv("DIGATE_REQUIRE_GITEA") == "" {
			t.Skip("Gitea is not installed")
		}
		program = Tool(t, "bin/gitea")
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	gitea := Gitea{URL: "http://" + listener.Addr().String(), Tokens: map[string]string{}, t: t}
	home := t.TempDir()
	gittest.Files{"custom/conf/app.ini": fmt.Sprintf(giteaSettings, listener.Addr().(*net.TCPAddr).AddrPort().Port(), gitea.URL)}.Write(t, home)
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		// Gitea refuses to run as root.
		attributes.Credential = &syscall.Credential{Uid: Nobody, Gid: Nobody}
		GiveToNobody(t, home)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = home, attributes
		cmd.Env = []string{"HOME=" + home, "GITEA_WORK_DIR=" + home, "USER=nobody", "PATH=/usr/local/bin:/usr/bin:/bin"}
		return cmd
	}
	gitea.run = func(args ...string) string {
		output, err := command(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", args, err, output)
		}
		words := strings.Fields(" - " + string(output))
		return words[len(words)-1]
	}
	gitea.run("migrate")
	for _, user := range users {
		gitea.run("admin", "user", "create", "--username", user, "--random-password", "--email", user+"@example.invalid", "--must-change-password=false")
		gitea.Tokens[user] = gitea.run("admin", "user", "generate-access-token", "--username", user, "--scopes", "all", "--raw")
	}

	server := command("web")
	_ = listener.Close()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(gitea.URL + "/api/healthz"); err == nil {
			_ = response.Body.Close()
			return gitea
		}
	}
	t.Fatal("Gitea did not start")
	return gitea
}

// GiveToNobody hands a test's temporary folder to the account Nobody.
func GiveToNobody(t testing.TB, dir string) {
	t.Helper()
	if output, err := exec.Command("chown", "-R", fmt.Sprint(Nobody, ":", Nobody), dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
}

// PushURL lets a user push to the repository OWNER/NAME.
func (g Gitea) PushURL(user, repository string) string {
	return strings.Replace(g.URL, "//", "//"+user+":"+g.Tokens[user]+"@", 1) + "/" + repository
}

// AwaitPushes waits for the queues through which Gitea learns of a push.
func (g Gitea) AwaitPushes() {
	g.t.Helper()
	g.run("manager", "flush-queues")
}

// Call sends JSON to the API as a user, and decodes the answer into reply unless
// that is nil.
func (g Gitea) Call(user, method, path, body string, reply any) {
	g.t.Helper()
	request, err := http.NewRequest(method, g.URL+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		g.t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + g.Tokens[user]}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && reply != nil {
		err = json.Unmarshal(text, reply)
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		g.t.Fatalf("%s %s: %s, %v\n%s", method, path, response.Status, err, text)
	}
}
