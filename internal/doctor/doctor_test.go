package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

// expectProblems takes, by the name of each check that should be a problem, something that it should say.
func expectProblems(t *testing.T, checks []Check, want map[string]string) {
	t.Helper()
	found := 0
	for _, check := range checks {
		says, wanted := want[check.Name]
		if wanted != (check.Outcome == Problem) || !strings.Contains(check.Detail, says) {
			t.Errorf("got %+v; a problem is wanted: %v %q", check, wanted, says)
		}
		if wanted {
			found++
		}
	}
	if found != len(want) {
		t.Errorf("%+v lacks some of %q", checks, want)
	}
	if all := fmt.Sprint(checks); strings.Contains(all, "5ecre7") || strings.Contains(all, cloudflaretest.AccountID) {
		t.Errorf("a secret is shown: %s", all)
	}
}

func TestItNamesWhatTheAccountLacks(t *testing.T) {
	const role = "Content Read-Only"
	type platform = *cloudflaretest.Platform
	refuse := func(on, message string) func(platform) {
		return func(p platform) { p.Play(cloudflaretest.Fault{On: on, Message: message}) }
	}
	for name, account := range map[string]struct {
		spoil func(platform)
		want  map[string]string
	}{
		"nothing": {func(p platform) { p.Grant(cloudflaretest.Rights{Workers: cloudflaretest.ContentReadOnly}) }, nil},
		"a role": {
			func(p platform) { p.Grant(cloudflaretest.Rights{Workers: cloudflaretest.NoRole}) },
			map[string]string{"Listing namespaces": role, "Listing Workers": role, "The workers.dev subdomain": role},
		},
		"analytics": {
			func(p platform) { p.Grant(cloudflaretest.Rights{NoAnalytics: true}) },
			map[string]string{"Analytics": "Account Analytics: Read"},
		},
		"a dataset": {
			func(p platform) {
				p.Limit(func(s *cloudflaretest.Settings) { s.Disabled = true }, cloudflaretest.SQLStorage)
			},
			map[string]string{"Rooms' SQLite storage": cloudflaretest.SQLStorage + " is not enabled"},
		},
		"access to one": {
			refuse(cloudflaretest.KVStorage+"(", cloudflaretest.NoAccess),
			map[string]string{"Rooms' key-value storage": "does not have access"},
		},
		"a field": {refuse("cpuTimeUs", `unknown field "cpuTimeUs"`), map[string]string{"Workers' usage": "cpuTimeUs"}},
		"names":   {refuse(" name ", cloudflaretest.UnknownName), map[string]string{"Rooms' usage": "--worker cannot"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := cloudflaretest.NewPlatform(t, cloudflaretest.PlatformOptions{})
			p.Setenv(t)
			account.spoil(p)
			expectProblems(t, examineAccount(t.Context()), account.want)
			for _, change := range []string{cloudflaretest.Upload, cloudflaretest.Delete, cloudflaretest.Profile} {
				if p.Calls(change) > 0 {
					t.Errorf("it tried to %s", change)
				}
			}
		})
	}
}

func TestWithoutBothCredentialsItCallsNothing(t *testing.T) {
	p := cloudflaretest.NewPlatform(t, cloudflaretest.PlatformOptions{})
	p.Setenv(t)
	t.Setenv("CLOUDFLARE_ACCOUNT_ID", "")
	expectProblems(t, examineAccount(t.Context()), map[string]string{"Cloudflare": "set CLOUDFLARE_ACCOUNT_ID"})
	t.Setenv("CLOUDFLARE_API_TOKEN", "")
	expectProblems(t, examineAccount(t.Context()), nil)
	if calls := p.Queries() + p.Calls(cloudflaretest.ListWorkers); calls > 0 {
		t.Errorf("it made %d calls", calls)
	}
}

func TestABareMachine(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("ROOMSCOPE_CACHE", t.TempDir())
	t.Setenv("ROOMSCOPE_WORKERD", "")
	ctx := t.Context()
	expectProblems(t, []Check{checkNode(ctx), checkNpm(ctx), checkWorkerd(ctx)},
		map[string]string{"Node": "install Node.js", "npm": "install Node.js"})
	t.Setenv("ROOMSCOPE_WORKERD", "no-such-program")
	expectProblems(t, []Check{checkWorkerd(ctx)}, map[string]string{"workerd": "ROOMSCOPE_WORKERD"})
}
