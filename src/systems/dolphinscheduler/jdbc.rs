//! Extracts the parts of a JDBC URL that hold no password.

/// The word after `jdbc:`, which is also DolphinScheduler's name for the kind of database.
pub(super) fn dialect(url: &str) -> Option<&str> {
    let (word, _) = url.strip_prefix("jdbc:")?.split_once(':')?;
    Some(word).filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// `HOSTS/DATABASE`, with the default port left out. It is printed in a fact, so a URL of any shape
/// that we are not sure of has none.
pub(super) fn address(url: &str) -> Option<String> {
    let default_port = if dialect(url)? == "postgresql" { ":5432" } else { ":3306" };
    let (_, rest) = url.split_once("://")?;
    let (head, options) = rest.split_at(rest.find(['?', ';']).unwrap_or(rest.len()));
    if head.contains('@') && options.contains('@') {
        return None;
    }
    let (hosts, database) = head.rsplit('@').next()?.split_once('/')?;
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_host = |host: &str| match host.split_once(':') {
        Some((name, port)) => is_name(name) && port.parse::<u16>().is_ok(),
        None => is_name(host),
    };
    let hosts: Vec<&str> = hosts.split(',').map(|host| host.strip_suffix(default_port).unwrap_or(host)).collect();
    (hosts.iter().all(|host| is_host(host)) && is_name(database)).then(|| format!("{}/{database}", hosts.join(",")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_no_login_and_no_options() {
        for (url, expected) in [
            ("jdbc:postgresql://db:5432/ds?user=u@server&password=secret", Some("db/ds")),
            ("jdbc:mysql:loadbalance://u:se@cret@a:3306,b:3307/ds", Some("a,b:3307/ds")),
            ("jdbc:mysql://u:sec?ret@db/ds", None),
            ("jdbc:mysql://u:s@ec/r?et@db/ds", None),
            ("jdbc:mysql://(host=db,password=secret)/ds", None),
            ("jdbc:postgresql://db/ds&password=secret", None),
            ("jdbc:postgresql://$(HOST)/ds", None),
            ("jdbc:oracle:thin:u/secret@db:1521/ds", None),
        ] {
            assert_eq!(address(url).as_deref(), expected, "{url}");
        }
    }
}
