// Package fleet spreads a run over agents, on NATS JetStream.
//
// Shards wait in a work queue, and are acknowledged before they are played, so none is played twice.
// Presence is a key that expires unless it is renewed. Results go to the object store.
package fleet

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Credentials come from these variables, never from a flag.
const (
	tokenVariable = "NATS_TOKEN"
	credsVariable = "NATS_CREDS"
	caVariable    = "NATS_CA"
)

// Server says which NATS server to use.
type Server struct {
	// URL names one that runs. Without it, one is embedded and listens at Listen.
	URL, Listen string
	// CertFile and KeyFile are the embedded server's.
	CertFile, KeyFile string
	// NoTLS waives TLS away from loopback.
	NoTLS bool
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (s Server) connect(options ...nats.Option) (*nats.Conn, error) {
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "nats" && address.Scheme != "tls":
		return nil, errors.New("--nats must look like nats://host:4222 or tls://host:4222")
	case address.User != nil:
		return nil, fmt.Errorf("--nats must not hold credentials; set %s or %s", tokenVariable, credsVariable)
	}
	token, creds := os.Getenv(tokenVariable), os.Getenv(credsVariable)
	options = append(options,
		nats.Token(token), nats.MaxReconnects(-1), nats.ReconnectWait(beat/2), nats.IgnoreDiscoveredServers())
	if remote := !isLoopback(address.Hostname()); remote && token+creds == "" {
		return nil, fmt.Errorf("a NATS server that is not on loopback needs credentials; set %s or %s",
			tokenVariable, credsVariable)
	} else if remote && !s.NoTLS {
		options = append(options, nats.Secure())
	}
	if creds != "" {
		options = append(options, nats.UserCredentials(creds))
	}
	if ca := os.Getenv(caVariable); ca != "" {
		options = append(options, nats.RootCAs(ca))
	}
	conn, err := nats.Connect(s.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot reach NATS at %s: %w", address.Host, err)
	}
	return conn, nil
}

func (s Server) options() (*server.Options, error) {
	host, portText, err := net.SplitHostPort(s.Listen)
	port, portErr := strconv.Atoi(portText)
	if err != nil || portErr != nil {
		return nil, errors.New("--nats-listen must look like 0.0.0.0:4222")
	}
	options := &server.Options{
		Host: host, Port: port, JetStream: true, NoLog: true, NoSigs: true, Authorization: os.Getenv(tokenVariable),
	}
	if port == 0 {
		options.Port = server.RANDOM_PORT
	}
	switch exposed := !isLoopback(host); {
	case exposed && options.Authorization == "":
		return nil, fmt.Errorf(
			"a NATS server that is not on loopback needs credentials; set %s here and on each agent", tokenVariable)
	case exposed && s.CertFile == "" && !s.NoTLS:
		return nil, errors.New("a NATS server that is not on loopback needs TLS; " +
			"give --nats-cert and --nats-key, or waive it with --nats-no-tls")
	case s.CertFile != "":
		certificate, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--nats-cert and --nats-key: %w", err)
		}
		options.TLS = true
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
		options.TLSTimeout = 5
	}
	return options, nil
}

// open connects to the named server or to one that it embeds, and returns the address that agents are to use.
func (s Server) open() (conn *nats.Conn, address string, closeAll func(), err error) {
	if s.URL != "" {
		conn, err = s.connect()
		return conn, s.URL, func() { conn.Close() }, err
	}
	options, err := s.options()
	if err != nil {
		return nil, "", nil, err
	}
	if options.StoreDir, err = os.MkdirTemp("", "roomscope-nats"); err != nil {
		return nil, "", nil, err
	}
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, "", nil, errors.Join(err, os.RemoveAll(options.StoreDir))
	}
	closeAll = func() {
		conn.Close()
		embedded.Shutdown()
		_ = os.RemoveAll(options.StoreDir)
	}
	embedded.Start()
	if !embedded.ReadyForConnections(5 * time.Second) {
		err = fmt.Errorf("cannot listen at %s; choose another address with --nats-listen", s.Listen)
	} else {
		conn, err = nats.Connect("", nats.InProcessServer(embedded), nats.Token(options.Authorization))
	}
	if err != nil {
		closeAll()
	}
	return conn, embedded.ClientURL(), closeAll, err
}
