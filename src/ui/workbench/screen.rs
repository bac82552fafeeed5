//! How the workbench's parts are arranged.

use yew::prelude::*;

use super::{Message, Overlay, Props, Workbench};
use crate::analysis::compare::Side;
use crate::picture::graph::Look;
use crate::ui::chart::ChartPanel;
use crate::ui::dialogs;
use crate::ui::graph::GraphPanel;
use crate::ui::header::Header;
use crate::ui::panels::Panels;
use crate::ui::share::ShareDialog;
use crate::ui::steps::StepList;
use crate::ui::transport::Transport;

impl Workbench {
    pub(super) fn screen(&self, props: &Props) -> Html {
        let Props { session, shelf, theme, command, .. } = props;
        let (view, send, act, side) = (self.view, &self.send, &self.act, self.view.active);
        let (subject, pane) = (session.subject(side), view.pane(side));
        let has_steps = !subject.timeline().log.steps.is_empty();
        let has_list = has_steps && session.second.is_none();
        let graph = |&side: &Side| {
            html! {
                <GraphPanel
                    subject={session.subject(side).clone()}
                    {side}
                    is_compared={session.second.is_some()}
                    pane={view.pane(side)}
                    look={self.look(props, side)}
                    time_allowed={self.time_allowed}
                    steering={self.steering}
                    is_active={side == view.active}
                    act={act.clone()}
                />
            }
        };
        html! {
            <>
                <div key={self.generation} class={classes!("workbench", self.is_wide.then_some("wide"))}>
                    <Header
                        session={session.clone()}
                        shelf={shelf.clone()}
                        {side}
                        computation={pane.computation}
                        search={self.search.clone()}
                        send={send.clone()}
                        act={act.clone()}
                        command={command.clone()}
                    />
                    <main>
                        if has_list {
                            <StepList
                                subject={subject.clone()}
                                step={self.read_view.0.pane(side).step}
                                boxed={self.boxed.clone()}
                                send={send.clone()}
                            />
                        }
                        <div class="graphs">{ for session.sides().iter().map(graph) }</div>
                        <div class="side">
                            if has_steps {
                                <ChartPanel
                                    session={session.clone()}
                                    {side}
                                    {pane}
                                    mode={view.chart}
                                    theme={*theme}
                                    is_boxed={self.boxed.is_some()}
                                    send={send.clone()}
                                />
                            }
                            if self.painted_generation == Some(self.generation) {
                                <Panels
                                    session={session.clone()}
                                    view={self.read_view.0}
                                    look={self.look(props, side)}
                                    send={send.clone()}
                                    act={act.clone()}
                                />
                            }
                        </div>
                    </main>
                    <Transport
                        subject={subject.clone()}
                        {side}
                        is_compared={session.second.is_some()}
                        step={pane.step}
                        is_playing={self.playback.is_some()}
                        speed={self.speed}
                        send={send.clone()}
                        act={act.clone()}
                    />
                    { self.overlay(props) }
                </div>
            </>
        }
    }

    fn overlay(&self, props: &Props) -> Html {
        let onclose = self.send.reform(|()| Message::Show(None));
        match self.overlay {
            Some(Overlay::Help) => dialogs::help(onclose),
            Some(Overlay::Share) => html! {
                <ShareDialog
                    session={props.session.clone()}
                    view={self.view}
                    look={self.look(props, self.view.active)}
                    command={props.command.clone()}
                    {onclose}
                />
            },
            None => Html::default(),
        }
    }

    fn look(&self, props: &Props, side: Side) -> Look {
        Look { theme: props.theme, tints: self.colours.tints(&props.session, &self.view, side) }
    }
}
