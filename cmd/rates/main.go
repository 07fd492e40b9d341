// Command rates is "roomscope rates" as a program of its own.
package main

import (
	"os"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/runcmd"
	"github.com/roomscope/roomscope/internal/job"
)

func main() { os.Exit(cli.Main(runcmd.Command(job.KindRates))) }
