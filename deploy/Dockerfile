FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/inquest ./cmd/inquest

FROM alpine:3
COPY --from=build /out/inquest /usr/local/bin/inquest
RUN adduser -D -u 10001 inquest && install -d -o inquest /data
USER 10001
WORKDIR /data
ENV INQUEST_DATA=/data
EXPOSE 8230
# No ENTRYPOINT, since a host may or may not put that before the command that it is given.
CMD ["inquest", "serve", "--auth", "--listen", "0.0.0.0:8230"]
