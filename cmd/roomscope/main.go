// Command roomscope load-tests game rooms on Durable Objects and says what they cost.
package main

import (
	"os"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cli/rootcmd"
)

func main() { os.Exit(cli.Main(rootcmd.New())) }
