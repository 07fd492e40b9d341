# An image for shards and agents that play rooms at --url. It has no npm, so it cannot fetch workerd for local rooms.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -buildvcs=false -trimpath -o /roomscope ./cmd/roomscope

FROM debian:stable-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /roomscope /usr/local/bin/
USER 65532:65532
WORKDIR /tmp
ENTRYPOINT ["roomscope"]
