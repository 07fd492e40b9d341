package runflags

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/bench"
)

// Where is the flags that say where the rooms run.
type Where struct {
	URL        string
	Cloudflare bool

	fault, worker, benchName string
	maxCostUSD               float64
}

func (w *Where) addFlags(command *cobra.Command) {
	w.maxCostUSD = 1
	flags := command.Flags()
	flags.BoolVar(&w.Cloudflare, "cloudflare", false, "deploy the bench to Cloudflare for this run, and delete it afterwards")
	flags.Var(cli.Number(&w.maxCostUSD), "max-cost", "with --cloudflare, refuse a run that could cost more dollars than this")
	flags.StringVar(&w.benchName, "bench-name", "", "with --cloudflare, the bench's `NAME`, which begins with "+deploy.Prefix)
	flags.StringVar(&w.URL, "url", "", "play rooms that already run at this `URL`; a bench's key comes from "+target.KeyVariable)
	flags.StringVar(&w.worker, "worker", "", "read usage and profiles from the Worker with this `NAME`; a kept bench needs no --url")
	flags.StringVar(&w.fault, "fault", "", "make the bench misbehave in the way with this `NAME`: "+strings.Join(bench.Faults, ", "))
}

// CheckWhere fails on flags that contradict each other.
func (f *Flags) CheckWhere() error {
	existing := cli.Changed(f.command, "url", "worker")
	switch deploying := cli.Changed(f.command, "max-cost", "bench-name"); {
	case f.Cloudflare && existing != "":
		return fmt.Errorf("--cloudflare deploys a bench of its own, so it does not go with %s", existing)
	case !f.Cloudflare && deploying != "":
		return fmt.Errorf("%s needs --cloudflare", deploying)
	case f.fault != "" && existing != "":
		return fmt.Errorf("--fault needs a bench that Roomscope starts, so it does not go with %s", existing)
	case existing == "--worker" && deploy.CheckName(f.worker) != nil:
		return errors.New("--worker needs --url, unless it names a bench from roomscope bench up")
	}
	return bench.CheckFault(f.fault)
}

// BenchTarget is the bench that the flags name.
func (f *Flags) BenchTarget() (target.Target, error) {
	if err := f.CheckWhere(); err != nil {
		return nil, err
	}
	switch {
	case !f.Deployed():
		return target.Bench{Say: f.progress.Say, Fault: f.fault}, nil
	case f.Cloudflare:
		hired, err := target.NewCloudflare(target.CloudflareOptions{
			Settings: deploy.Settings{Name: f.benchName, Fault: f.fault}, MaxCostUSD: f.maxCostUSD, Hidden: &f.secrets, Say: f.Say,
		})
		if err != nil {
			return nil, err
		}
		hired.ReleaseSoonAfter(f.command.Context())
		return hired, nil
	case cli.Changed(f.command, "url") == "":
		account, err := deploy.Open(f.Say)
		return target.KeptBench(account, f.worker, &f.secrets), err
	}
	key, _ := f.LookupEnv(target.KeyVariable)
	remote, err := target.RemoteBench(f.URL, key)
	if err != nil {
		return nil, err
	}
	return f.OnWorker(remote)
}

// OnWorker hides an address's secrets, and adds the analytics and profiles of the Worker that the flags name, if any.
func (f *Flags) OnWorker(remote *target.Remote) (target.Target, error) {
	if f.secrets.Add(remote.Secrets()...); f.worker == "" {
		return remote, nil
	}
	account, err := deploy.Open(f.Say)
	return target.OnWorker(account, f.worker, remote), err
}

// Deployed reports whether the rooms run somewhere else than on a runtime of ours.
func (f *Flags) Deployed() bool { return f.Cloudflare || cli.Changed(f.command, "url", "worker") != "" }
