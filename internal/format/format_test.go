package format

import "testing"

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{USD(0), "$0.00"}, {USD(0.00576), "$0.01"}, {USD(0.05), "$0.05"},
		{USD(1234.999), "$1,235.00"}, {USD(-5.075), "-$5.08"},
		{USD(1.6e-9), "under $0.01"}, {Price(0.001), "$0.001"}, {Thousand(0.00576, "hours"), "$5.76 for a thousand hours"},
		{Plural(1, "match"), "1 match"}, {Plural(2, "match"), "2 matches"}, {Text("GET \x1b[32m200\x1b[0m"), "GET 200"},
		{Number(9.96), "10.0"}, {Number(1234.5), "1,235"}, {Number(0.0456), "0.046"},
		{Seconds(0.25), "250 ms"}, {Seconds(147600), "41.0 h"},
		{Percent(0.021), "2.1%"}, {Percent(1), "100%"},
		{Plural(1, "room"), "1 room"}, {Plural(2000, "room"), "2,000 rooms"},
		{Text("a\x1b[2J\nb"), "a\ufffd[2J b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
