# As in OpenShift's image: the proxy on loopback names the user, or else a client's certificate does.
opendistro_security:
  dynamic:
    http:
      xff: {enabled: true, remoteIpHeader: x-forwarded-for, internalProxies: '127\.0\.0\.1|0:0:0:0:0:0:0:1'}
    authc:
      by_proxy:
        order: 0
        http_authenticator:
          type: proxy
          challenge: false
          config: {user_header: x-forwarded-user, roles_header: x-forwarded-roles}
        authentication_backend: {type: noop}
      by_certificate:
        order: 1
        http_authenticator: {type: clientcert, challenge: false}
        authentication_backend: {type: noop}
