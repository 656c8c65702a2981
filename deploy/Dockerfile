FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/inquest ./cmd/inquest && make dist PROGRAMS=inquest-ci

FROM alpine:3
COPY --from=build /out/inquest /usr/local/bin/inquest
COPY --from=build /src/bin/dist /usr/local/share/inquest/clients
RUN ln -s ../share/inquest/clients/inquest-ci-linux-"$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')" /usr/local/bin/inquest-ci
RUN adduser -D -u 10001 inquest && install -d -o inquest /data
USER 10001
WORKDIR /data
ENV INQUEST_DATA=/data INQUEST_CLIENTS_DIR=/usr/local/share/inquest/clients
EXPOSE 8230
# No ENTRYPOINT, since a host may or may not put that before the command that it is given.
CMD ["inquest", "serve", "--auth", "--listen", "0.0.0.0:8230"]
